export { followRenames, listStagedRenames } from "./renames.ts";

export { noteRules } from "./save.ts";

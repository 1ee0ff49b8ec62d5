export { readSpace } from "./model.ts";
export { countUnembedded, mendVectors } from "./pass.ts";

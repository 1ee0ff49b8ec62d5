export { dropSummary, findSummary } from "./save.ts";

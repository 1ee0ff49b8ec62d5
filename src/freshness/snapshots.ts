export { saveSnapshot } from "./citations.ts";

export { SECTIONS } from "./lines.ts";

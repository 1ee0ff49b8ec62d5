export { takeNotice } from "./rules.ts";

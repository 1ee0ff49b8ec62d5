export { CONTEXT_CEILING_BYTES } from "./all.ts";

export { forgetNow } from "./forget/forget.ts";

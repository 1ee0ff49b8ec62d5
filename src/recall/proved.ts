export { mayTell } from "./label.ts";

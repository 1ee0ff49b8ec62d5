export { resumeCommand } from "./hosts.ts";

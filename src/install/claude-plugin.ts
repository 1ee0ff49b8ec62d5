export { BOTH_WAYS, hasClaudePlugin, PLUGIN } from "./installs.ts";

import { isInteractive } from "./terminal.ts";

/** Hosts set these in their agent's shell. */
const AGENT_SHELL = [
  "CLAUDECODE",
  "CODEX_THREAD_ID",
  "CODEX_SANDBOX",
  "GEMINI_CLI",
  "QWEN_CODE",
  "COPILOT_CLI",
  "CURSOR_AGENT",
  "OPENCODE",
];

/** Who typed this command. What an agent writes is not the user's own word. */
export function speaker(): "user" | "agent" {
  return !isInteractive() && AGENT_SHELL.some((name) => process.env[name]) ? "agent" : "user";
}

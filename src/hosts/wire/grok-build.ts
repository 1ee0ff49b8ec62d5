/** Grok Build runs Claude Code's hooks with payloads of its own, in camelCase. It has no `mem install` target. */
import type { Payload } from "../host.ts";
import { asFields } from "../loose.ts";
import { answer, endings, events } from "./claude-shape.ts";
import { called, started, stopped } from "./events.ts";
import { type HookResult, optional, required, type Wire } from "./wire.ts";

/** A command's `output` is a list of bytes, so its text is taken from what the model was shown. */
function toolUsed(payload: Payload, failed: boolean): HookResult {
  const { output_for_prompt: shown, exit_code: exitCode } = asFields(payload.toolResult);
  const text = optional(shown)?.replace(/^exit: -?\d+.*\n?/, "");
  const output = shown === undefined ? (payload.toolResult ?? payload.error) : { output: text ?? "", exitCode };
  return called({ tool: required(payload, "toolName"), input: payload.toolInput, output, failed }, payload.toolUseId);
}

export default {
  origin: (payload) => ({
    session: required(payload, "sessionId"),
    cwd: optional(payload.cwd) ?? required(payload, "workspaceRoot"),
  }),
  events: {
    ...events,
    ...endings,
    SessionStart: ({ source }) => started(source === "load" ? "resume" : source),
    PostToolUse: (payload) => toolUsed(payload, false),
    PostToolUseFailure: (payload) => toolUsed(payload, true),
    Stop: (payload) => stopped(payload.lastAssistantMessage),
  },
  // Of these events, it reads an answer only after a call.
  injects: ["PostToolUse"],
  answer: ({ context }, event) => answer({ context }, event),
} satisfies Wire;

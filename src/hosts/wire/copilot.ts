/**
 * Copilot CLI names its fields in camelCase, or in snake_case when it runs a hook that was written for Claude Code.
 * VS Code's agent runs the same hooks with Claude Code's payloads, and reads an answer in Claude Code's form.
 */
import type { Payload } from "../host.ts";
import { asFields, parseTime, unpacked } from "../loose.ts";
import { answer } from "./claude-shape.ts";
import { called, marked, prompted, said, started } from "./events.ts";
import { rowsFromLast } from "./tail.ts";
import { type HookResult, optional, required, type Wire } from "./wire.ts";

function toolUsed(payload: Payload, failed: boolean): HookResult {
  const tool = optional(payload.tool_name) ?? required(payload, "toolName");
  const input = payload.toolArgs ?? payload.tool_input;
  const result = payload.toolResult ?? payload.tool_response ?? asFields(payload.tool_result).text_result_for_llm;
  if (tool === "task_complete") return said("reply", asFields(unpacked(input)).summary);
  // The CLI's transcript is matched with its hooks by content, so only VS Code's id is used.
  const id = "tool_response" in payload && payload.tool_use_id;
  return called({ tool, input, output: failed ? payload.error : result, failed }, id);
}

const FLUSH_WAIT_MS = 400;
const FLUSH_POLL_MS = 20;

const findTranscript = (payload: Payload): string | undefined =>
  optional(payload.transcriptPath ?? payload.transcript_path);

/**
 * No payload has the agent's words. The drain that a stop wakes takes them from the transcript, which Copilot writes
 * about 100 ms later, so the stop waits for that.
 */
function stop(payload: Payload): HookResult {
  const path = findTranscript(payload);
  const sent = "hook_event_name" in payload && !process.env.COPILOT_CLI ? 0 : (parseTime(payload.timestamp) ?? 0);
  const isBehind = (): boolean => (parseTime(rowsFromLast(path, () => true)[0]?.timestamp) ?? 0) < sent;
  for (let waited = 0; path && waited < FLUSH_WAIT_MS && isBehind(); waited += FLUSH_POLL_MS)
    Bun.sleepSync(FLUSH_POLL_MS);
  return marked("stop");
}

export default {
  origin: (payload) => ({
    session: optional(payload.session_id) ?? required(payload, "sessionId"),
    cwd: required(payload, "cwd"),
    transcript: findTranscript(payload),
  }),
  events: {
    sessionStart: (payload) => started(payload.source),
    userPromptSubmitted: (payload) => prompted(optional(payload.prompt) ?? ""),
    postToolUse: (payload) => toolUsed(payload, false),
    postToolUseFailure: (payload) => toolUsed(payload, true),
    agentStop: stop,
    preCompact: () => marked("compact"),
    sessionEnd: (payload) => marked("end", payload.reason),
  },
  injects: ["sessionStart", "userPromptSubmitted", "postToolUse", "postToolUseFailure"],
  answer({ context }, _event, payload) {
    const name = optional(payload?.hook_event_name ?? payload?.hookEventName);
    return context ? { additionalContext: context, ...(name && answer({ context }, name)) } : undefined;
  },
} satisfies Wire;

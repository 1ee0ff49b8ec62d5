/** Copilot names its fields in camelCase, or in snake_case when it runs a hook that was written for Claude Code. */
import type { Payload } from "../../core/host.ts";
import { asFields } from "../loose.ts";
import { all, called, marked, prompted, said, started } from "./meanings.ts";
import { rowsFromLast } from "./tail.ts";
import { type Meaning, optional, required, type Wire } from "./wire.ts";

function toolUsed(payload: Payload, output: unknown, failed: boolean): Meaning {
  const tool = optional(payload.tool_name) ?? required(payload, "toolName");
  return called({ tool, input: payload.toolArgs ?? payload.tool_input, output, failed });
}

/** No payload has the agent's words. */
function stop(payload: Payload): Meaning {
  const turn = rowsFromLast(payload.transcriptPath ?? payload.transcript_path, (row) => row.type === "user.message");
  const messages = turn.filter((row) => row.type === "assistant.message").map((row) => asFields(row.data));
  return all(
    ...messages.map(({ content, parentToolCallId }) => said("reply", !parentToolCallId && content)),
    marked("stop"),
  );
}

export default {
  origin: (payload) => ({
    session: optional(payload.session_id) ?? required(payload, "sessionId"),
    cwd: required(payload, "cwd"),
  }),
  events: {
    sessionStart: (payload) => started(payload.source),
    userPromptSubmitted: (payload) => prompted(optional(payload.prompt) ?? ""),
    postToolUse: (payload) =>
      toolUsed(payload, payload.toolResult ?? asFields(payload.tool_result).text_result_for_llm, false),
    postToolUseFailure: (payload) => toolUsed(payload, payload.error, true),
    agentStop: stop,
    sessionEnd: (payload) => marked("end", payload.reason),
  },
  injects: ["sessionStart", "userPromptSubmitted", "postToolUse"],
  answer: ({ context }) => (context ? { additionalContext: context } : undefined),
} satisfies Wire;

import type { Payload } from "../host.ts";
import { asFields } from "../loose.ts";
import { isAttendedEntrypoint } from "../prompts.ts";
import { answer, endings, events, origin, subagents, toolFailed } from "./claude-shape.ts";
import { marked, prompted, readsWhole } from "./events.ts";
import { type HookResult, optional, required, type Wire } from "./wire.ts";

function beforeRead(payload: Payload): HookResult {
  if (payload.tool_name !== "Read") return {};
  const input = asFields(payload.tool_input);
  return { occasions: [{ on: "read", file: required(input, "file_path"), whole: readsWhole(input), gate: true }] };
}

/** A read was answered before it ran. */
function afterTool(payload: Payload): HookResult {
  const result = events.PostToolUse(payload);
  return payload.tool_name === "Read" ? { events: result.events } : result;
}

/** The model's summary follows its working notes. */
function extractSummary(raw: string): string {
  const start = raw.indexOf("<summary>", Math.max(0, raw.indexOf("</analysis>")));
  if (start < 0) return raw;
  const end = raw.lastIndexOf("</summary>");
  return raw.slice(start + "<summary>".length, end > start ? end : undefined).trim();
}

/** The client's own flag is not trusted under the SDK, where it cannot know that an app has a person typing. */
function isAttended(): boolean {
  const { CLAUDE_CODE_SESSION_ATTENDED: flag, CLAUDE_CODE_ENTRYPOINT: entrypoint = "cli" } = process.env;
  return flag === "1" || (isAttendedEntrypoint(entrypoint) && !(flag === "0" && entrypoint === "cli"));
}

export default {
  origin: (payload) => ({ ...origin(payload), turn: optional(payload.prompt_id), attended: isAttended() }),
  events: {
    ...events,
    ...subagents,
    ...endings,
    UserPromptSubmit: (payload) => prompted(optional(payload.prompt) ?? "", optional(payload.prompt_id)),
    PreToolUse: beforeRead,
    PostToolUse: afterTool,
    PostToolUseFailure: toolFailed,
    // Its last message is the client's error text, not the agent's words.
    StopFailure: (payload) => marked("stop", optional(payload.error) ?? "error"),
    PostCompact: (payload) => marked("compact", extractSummary(optional(payload.compact_summary) ?? "")),
  },
  injects: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart"],
  answer,
} satisfies Wire;

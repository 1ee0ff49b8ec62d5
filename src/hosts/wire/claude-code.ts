import type { Payload } from "../../core/host.ts";
import { answer, events, origin } from "./claude-shape.ts";
import { marked, prompted } from "./meanings.ts";
import { fields, type Meaning, optional, required, type Wire } from "./wire.ts";

function beforeRead(payload: Payload): Meaning {
  if (payload.tool_name !== "Read") return {};
  const input = fields(payload.tool_input);
  const whole = (input.offset ?? input.limit ?? null) === null;
  return { occasions: [{ on: "read", file: required(input, "file_path"), whole, gate: true }] };
}

/** The model's summary follows its working notes. */
function summaryIn(raw: string): string {
  const start = raw.indexOf("<summary>", Math.max(0, raw.indexOf("</analysis>")));
  if (start < 0) return raw;
  const end = raw.lastIndexOf("</summary>");
  return raw.slice(start + "<summary>".length, end > start ? end : undefined).trim();
}

export default {
  origin: (payload) => ({ ...origin(payload), turn: optional(payload.prompt_id) }),
  events: {
    ...events,
    UserPromptSubmit: (payload) => prompted(optional(payload.prompt) ?? "", optional(payload.prompt_id)),
    PreToolUse: beforeRead,
    // Its last message is the client's error text, not the agent's words.
    StopFailure: (payload) => marked("stop", optional(payload.error) ?? "error"),
    PostCompact: (payload) => marked("compact", summaryIn(optional(payload.compact_summary) ?? "")),
  },
  answer,
} satisfies Wire;

import { events, origin, toolUsed } from "./claude-shape.ts";
import { marked, prompted } from "./events.ts";
import { optional, type Wire } from "./wire.ts";

export default {
  origin: (payload) => origin({ ...payload, cwd: optional(payload.working_dir) ?? process.cwd() }),
  events: {
    ...events,
    UserPromptSubmit: (payload) => prompted(optional(payload.message) ?? ""),
    PostToolUse: (payload) => toolUsed(payload, payload.tool_output, false),
    PostToolUseFailure: (payload) => toolUsed(payload, payload.tool_output, true),
    SessionEnd: () => marked("end"),
  },
  injects: [],
  answer: () => undefined,
} satisfies Wire;

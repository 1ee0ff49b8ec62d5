import { answer, endings, events, origin, subagents, toolFailed } from "./claude-shape.ts";
import { prompted } from "./events.ts";
import { optional, type Wire } from "./wire.ts";

export default {
  origin,
  events: {
    ...events,
    ...subagents,
    ...endings,
    // `prompt` also holds the files that the user mentioned, and is empty when the event repeats after a tool call.
    UserPromptSubmit: (payload) => prompted(optional(payload.submitted_prompt) ?? optional(payload.prompt) ?? ""),
    PostToolUseFailure: toolFailed,
  },
  injects: ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "SubagentStart"],
  answer,
} satisfies Wire;

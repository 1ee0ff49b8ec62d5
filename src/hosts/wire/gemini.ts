import { answer, events, origin } from "./claude-shape.ts";
import { marked, stopped } from "./events.ts";
import type { Wire } from "./wire.ts";

export default {
  origin,
  events: {
    SessionStart: events.SessionStart,
    BeforeAgent: events.UserPromptSubmit,
    AfterTool: events.PostToolUse,
    AfterAgent: (payload) => stopped(payload.prompt_response),
    SessionEnd: (payload) => marked("end", payload.reason),
  },
  injects: ["SessionStart", "BeforeAgent", "AfterTool"],
  answer,
} satisfies Wire;

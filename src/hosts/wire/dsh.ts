import { answer, events, origin, toolUsed } from "./claude-shape.ts";
import { all, BRIEF_ONCE } from "./meanings.ts";
import type { Wire } from "./wire.ts";

export default {
  origin: (payload) => origin({ cwd: process.cwd(), ...payload }),
  events: {
    ...events,
    UserPromptSubmit: (payload) => all(BRIEF_ONCE, events.UserPromptSubmit(payload)),
    // Failed calls arrive here too, unmarked.
    PostToolUse: (payload) => toolUsed(payload, payload.tool_response, null),
  },
  // SessionStart is not waited for, so its context can miss the first request.
  injects: ["UserPromptSubmit", "PostToolUse"],
  answer: ({ context }, event) => answer({ context }, event),
} satisfies Wire;

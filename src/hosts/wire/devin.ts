import { answer, events, origin } from "./claude-shape.ts";
import { marked } from "./events.ts";
import { optional, type Wire } from "./wire.ts";

export default {
  origin: (payload) => ({
    ...origin({ cwd: process.env.DEVIN_PROJECT_DIR || process.cwd(), ...payload }),
    turn: optional(payload.prompt_id),
  }),
  events: {
    ...events,
    PostCompaction: (payload) => marked("compact", payload.summary),
    SessionEnd: (payload) => marked("end", payload.reason),
  },
  injects: ["SessionStart", "UserPromptSubmit"],
  answer: ({ context }, event) => answer({ context }, event),
} satisfies Wire;

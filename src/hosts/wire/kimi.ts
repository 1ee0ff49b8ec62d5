import { messageText } from "../loose.ts";
import { answer, endings, events, origin, toolFailed, toolUsed } from "./claude-shape.ts";
import { marked, prompted, stopped } from "./meanings.ts";
import { optional, type Wire } from "./wire.ts";

const subagentOf = (id: unknown): string | undefined => (id === "main" ? undefined : optional(id));

export default {
  origin: (payload) => ({ ...origin(payload), agent: subagentOf(payload.agent_id) }),
  events: {
    ...events,
    ...endings,
    UserPromptSubmit: (payload) => (subagentOf(payload.agent_id) ? {} : prompted(messageText(payload.prompt))),
    PostToolUse: (payload) => toolUsed(payload, payload.tool_output, false),
    PostToolUseFailure: toolFailed,
    Stop: (payload) => stopped(payload.response_text),
    Interrupt: () => marked("stop", "interrupted"),
  },
  injects: ["SessionStart", "UserPromptSubmit"],
  answer,
} satisfies Wire;

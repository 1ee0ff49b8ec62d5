import { existsSync } from "node:fs";
import { listDir } from "../../core/files.ts";
import { messageText } from "../loose.ts";
import { kimiHome } from "../places.ts";
import { answer, endings, events, origin, toolFailed, toolUsed } from "./claude-shape.ts";
import { marked, prompted, stopped } from "./events.ts";
import { optional, type Wire } from "./wire.ts";

const subagentId = (id: unknown): string | undefined => (id === "main" ? undefined : optional(id));

/** A headless run sends no Stop, the one event that names the transcript, so its replies are found from here. */
function findTranscript(session: string): string | undefined {
  return listDir(kimiHome("sessions"))
    .map((workspace) => kimiHome("sessions", workspace, session, "agents", "main", "wire.jsonl"))
    .find((path) => existsSync(path));
}

export default {
  origin: (payload) => {
    const usual = origin(payload);
    const transcript = "prompt" in payload ? findTranscript(usual.session) : usual.transcript;
    return { ...usual, agent: subagentId(payload.agent_id), transcript };
  },
  events: {
    ...events,
    ...endings,
    UserPromptSubmit: (payload) => (subagentId(payload.agent_id) ? {} : prompted(messageText(payload.prompt))),
    PostToolUse: (payload) => toolUsed(payload, payload.tool_output, false),
    PostToolUseFailure: toolFailed,
    Stop: (payload) => stopped(payload.response_text),
    Interrupt: () => marked("stop", "interrupted"),
  },
  injects: ["SessionStart", "UserPromptSubmit"],
  answer,
} satisfies Wire;

/** The neutral format of docs/adding-a-host.md, which the JS bridges speak too. */
import { MemError } from "../../core/errors.ts";
import type { Payload } from "../host.ts";
import { messageText } from "../loose.ts";
import { called, marked, prompted, relayed, said, started, stopped } from "./events.ts";
import { type HookResult, type Origin, optional, required, type Wire } from "./wire.ts";

function origin(payload: Payload): Origin {
  const host = optional(payload.host);
  if (host && !/^[a-z][a-z0-9-]{0,31}$/.test(host)) {
    throw new MemError('The "host" of an event must be up to 32 lower-case letters, digits and dashes.');
  }
  return {
    host,
    session: required(payload, "session"),
    cwd: required(payload, "cwd"),
    agent: optional(payload.agent),
    turn: optional(payload.turn),
    transcript: optional(payload.transcript),
    attended: typeof payload.attended === "boolean" ? payload.attended : undefined,
  };
}

function tool(payload: Payload): HookResult {
  const { input, output, exitCode, failed, id } = payload;
  const raw = {
    tool: required(payload, "tool"),
    input,
    output: typeof exitCode === "number" ? { output: output ?? "", exitCode } : output,
    failed: typeof failed === "boolean" ? failed : null,
  };
  const { events, occasions } = called(raw, id);
  return { events, occasions: payload.inject === false ? [] : occasions };
}

export default {
  origin,
  events: {
    SessionStart: ({ agent, source }) => (agent ? { occasions: [{ on: "subagent" }] } : started(source)),
    Prompt: (payload) => (payload.relayed === true ? relayed : prompted)(messageText(payload.text)),
    Tool: tool,
    Reply: ({ agent, text }) => said(agent ? "report" : "reply", messageText(text)),
    Stop: ({ text }) => stopped(messageText(text)),
    Compact: ({ text }) => marked("compact", messageText(text)),
    SessionEnd: () => marked("end"),
  },
  injects: ["SessionStart", "Prompt", "Tool"],
  answer: ({ context, notice }) => (context || notice ? { context, notice } : undefined),
} satisfies Wire;

/** The neutral format, and the hosts whose protocol is their own. */
import { MemError } from "../../core/errors.ts";
import { asFields, asText, type Fields, messageText } from "../loose.ts";
import { origin } from "./claude-family.ts";
import type { HookResult, Origin, Wire } from "./wire.ts";
import {
  all,
  BRIEF_ONCE,
  called,
  marked,
  optional,
  prompted,
  relayed,
  required,
  said,
  started,
  stopped,
} from "./wire.ts";

function readGenericOrigin(payload: Fields): Origin {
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

function afterGenericTool(payload: Fields): HookResult {
  const { input, exitCode, id, inject } = payload;
  const output = typeof exitCode === "number" ? { output: payload.output ?? "", exitCode } : payload.output;
  const failed = typeof payload.failed === "boolean" ? payload.failed : null;
  const { events, occasions } = called({ tool: required(payload, "tool"), input, output, failed }, id);
  return { events, occasions: inject === false ? [] : occasions };
}

/** The format of docs/adding-a-host.md, which the JS bridges speak too. */
export const GENERIC: Wire = {
  origin: readGenericOrigin,
  events: {
    SessionStart: ({ agent, source }) => (agent ? { occasions: [{ on: "subagent" }] } : started(source)),
    Prompt: (payload) => (payload.relayed === true ? relayed : prompted)(messageText(payload.text)),
    Tool: afterGenericTool,
    Reply: ({ agent, text }) => said(agent ? "report" : "reply", messageText(text)),
    Stop: ({ text }) => stopped(messageText(text)),
    Compact: ({ text }) => marked("compact", messageText(text)),
    SessionEnd: () => marked("end"),
  },
  injects: ["SessionStart", "Prompt", "Tool"],
  answer: ({ context, notice }) => (context || notice ? { context, notice } : undefined),
};

export const HERMES: Wire = {
  origin,
  events: {
    pre_llm_call(payload) {
      const { user_message, sender_id, platform } = asFields(payload.extra);
      const isRelayed = sender_id || platform === "cron" || platform === "subagent";
      return all(BRIEF_ONCE, (isRelayed ? relayed : prompted)(messageText(user_message)));
    },
    post_tool_call(payload) {
      const { result: output, status, tool_call_id: id } = asFields(payload.extra);
      const failed = status === undefined ? null : status !== "ok";
      return called({ tool: required(payload, "tool_name"), input: payload.tool_input, output, failed }, id);
    },
    post_llm_call: (payload) => stopped(asFields(payload.extra).assistant_response),
    on_session_finalize: () => marked("end"),
  },
  injects: ["pre_llm_call"],
  answer: ({ context }) => (context ? { context } : undefined),
};

const readInfo = (payload: Fields): Fields => asFields(payload.tool_info);

/** Windsurf has an event for each kind of call, and reports no output for these. */
function windsurfCall(tool: string, failed: boolean | null): (payload: Fields) => HookResult {
  return (payload) => called({ tool, input: readInfo(payload), output: "", failed });
}

export const WINDSURF: Wire = {
  origin: (payload) => ({
    session: required(payload, "trajectory_id"),
    cwd: optional(readInfo(payload).cwd) ?? process.cwd(),
  }),
  events: {
    pre_user_prompt: (payload) => prompted(readInfo(payload).user_prompt),
    post_read_code: windsurfCall("read", false),
    post_write_code: windsurfCall("edit", false),
    post_run_command: windsurfCall("run_command", null),
    post_mcp_tool_use(payload) {
      const info = readInfo(payload);
      const tool = `mcp__${asText(info.mcp_server_name)}__${required(info, "mcp_tool_name")}`;
      return called({ tool, input: info.mcp_tool_arguments, output: info.mcp_result, failed: null });
    },
    post_cascade_response: (payload) => stopped(readInfo(payload).response),
  },
};

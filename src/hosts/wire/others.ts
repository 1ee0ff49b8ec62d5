/** The `generic` format, and the hosts whose protocol is unlike Claude Code's. */
import { MemError } from "../../core/errors.ts";
import { asFields, asText, type Fields, messageText, optional } from "../loose.ts";
import type { Signal, Wire } from "./wire.ts";
import { BRIEF_ONCE, onCall, onEvent, onPrompt, onStart, onStop, required, withoutOccasions } from "./wire.ts";

/** The format in docs/adding-a-host.md. The plugins in hooks/bridges/ send it too. */
export const GENERIC: Wire = {
  origin(payload) {
    const host = optional(payload.host);
    if (host && !/^[a-z][a-z0-9-]{0,31}$/.test(host))
      throw new MemError('The "host" of an event must be up to 32 lower-case letters, digits and dashes.');
    const [session, cwd] = [required(payload, "session"), required(payload, "cwd")];
    const [agent, turn, transcript] = [payload.agent, payload.turn, payload.transcript].map(optional);
    const attended = typeof payload.attended === "boolean" ? payload.attended : undefined;
    return { host, session, cwd, agent, turn, transcript, attended };
  },
  events: {
    SessionStart: ({ agent, source }) => (agent ? [{ on: "subagent" }] : onStart(source)),
    Prompt: ({ text, relayed }) => onPrompt(messageText(text), { relayed: relayed === true }),
    Tool(payload) {
      const { input, exitCode, id, inject } = payload;
      const output = typeof exitCode === "number" ? { output: payload.output ?? "", exitCode } : payload.output;
      const failed = typeof payload.failed === "boolean" ? payload.failed : null;
      const signals = onCall({ tool: required(payload, "tool"), input, output, failed }, id);
      return inject === false ? withoutOccasions(signals) : signals;
    },
    Reply: ({ agent, text }) => onEvent(agent ? "report" : "reply", messageText(text)),
    Stop: ({ text }) => onStop(messageText(text)),
    Compact: ({ text }) => onEvent("compact", messageText(text)),
    SessionEnd: () => onEvent("end"),
  },
  answer: ({ context, notice }) => (context || notice ? { context, notice } : undefined),
};

export const HERMES: Wire = {
  events: {
    pre_llm_call({ extra }) {
      const relayed = Boolean(extra?.sender_id) || extra?.platform === "cron" || extra?.platform === "subagent";
      return [BRIEF_ONCE, ...onPrompt(messageText(extra?.user_message), { relayed })];
    },
    post_tool_call(payload) {
      const { result: output, status, tool_call_id: id } = asFields(payload.extra);
      const failed = status === undefined ? null : status !== "ok";
      return onCall({ tool: required(payload, "tool_name"), input: payload.tool_input, output, failed }, id);
    },
    post_llm_call: ({ extra }) => onStop(extra?.assistant_response),
    on_session_finalize: () => onEvent("end"),
  },
  answer: ({ context }) => (context ? { context } : undefined),
  answersOnly: ["pre_llm_call"],
};

/** Windsurf has an event for each kind of call, and reports no output for these. */
function windsurfCall(tool: string, failed: boolean | null): (payload: Fields) => Signal[] {
  return ({ tool_info }) => onCall({ tool, input: asFields(tool_info), output: "", failed });
}

export const WINDSURF: Wire = {
  origin: (payload) => ({
    session: required(payload, "trajectory_id"),
    cwd: optional(payload.tool_info?.cwd) ?? process.cwd(),
  }),
  events: {
    pre_user_prompt: ({ tool_info }) => onPrompt(tool_info?.user_prompt),
    post_read_code: windsurfCall("read", false),
    post_write_code: windsurfCall("edit", false),
    post_run_command: windsurfCall("run_command", null),
    post_mcp_tool_use({ tool_info: info }) {
      const tool = `mcp__${asText(info?.mcp_server_name)}__${required(info ?? {}, "mcp_tool_name")}`;
      return onCall({ tool, input: info?.mcp_tool_arguments, output: info?.mcp_result, failed: null });
    },
    post_cascade_response: ({ tool_info }) => onStop(tool_info?.response),
  },
};

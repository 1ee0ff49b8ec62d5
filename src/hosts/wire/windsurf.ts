import type { Payload } from "../host.ts";
import { asFields } from "../loose.ts";
import { called, prompted, stopped } from "./meanings.ts";
import { type Meaning, optional, required, type Wire } from "./wire.ts";

const infoOf = (payload: Payload): Payload => asFields(payload.tool_info);

/** Windsurf has an event for each kind of call, and reports no output for these. */
function call(tool: string, failed: boolean | null): (payload: Payload) => Meaning {
  return (payload) => called({ tool, input: infoOf(payload), output: "", failed });
}

function mcpCall(info: Payload): Meaning {
  const tool = `mcp__${optional(info.mcp_server_name) ?? ""}__${required(info, "mcp_tool_name")}`;
  return called({ tool, input: info.mcp_tool_arguments, output: info.mcp_result, failed: null });
}

export default {
  origin: (payload) => ({
    session: required(payload, "trajectory_id"),
    cwd: optional(infoOf(payload).cwd) ?? process.cwd(),
  }),
  events: {
    pre_user_prompt: (payload) => prompted(optional(infoOf(payload).user_prompt) ?? ""),
    post_read_code: call("read", false),
    post_write_code: call("edit", false),
    post_run_command: call("run_command", null),
    post_mcp_tool_use: (payload) => mcpCall(infoOf(payload)),
    post_cascade_response: (payload) => stopped(infoOf(payload).response),
  },
  injects: [],
  answer: () => undefined,
} satisfies Wire;

import type { Payload } from "../host.ts";
import { asFields } from "../loose.ts";
import { called, prompted, stopped } from "./events.ts";
import { type HookResult, optional, required, type Wire } from "./wire.ts";

const readInfo = (payload: Payload): Payload => asFields(payload.tool_info);

/** Windsurf has an event for each kind of call, and reports no output for these. */
function call(tool: string, failed: boolean | null): (payload: Payload) => HookResult {
  return (payload) => called({ tool, input: readInfo(payload), output: "", failed });
}

function mcpCall(info: Payload): HookResult {
  const tool = `mcp__${optional(info.mcp_server_name) ?? ""}__${required(info, "mcp_tool_name")}`;
  return called({ tool, input: info.mcp_tool_arguments, output: info.mcp_result, failed: null });
}

export default {
  origin: (payload) => ({
    session: required(payload, "trajectory_id"),
    cwd: optional(readInfo(payload).cwd) ?? process.cwd(),
  }),
  events: {
    pre_user_prompt: (payload) => prompted(optional(readInfo(payload).user_prompt) ?? ""),
    post_read_code: call("read", false),
    post_write_code: call("edit", false),
    post_run_command: call("run_command", null),
    post_mcp_tool_use: (payload) => mcpCall(readInfo(payload)),
    post_cascade_response: (payload) => stopped(readInfo(payload).response),
  },
  injects: [],
  answer: () => undefined,
} satisfies Wire;

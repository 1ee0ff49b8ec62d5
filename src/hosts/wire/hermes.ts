import type { Payload } from "../host.ts";
import { asFields, messageText } from "../loose.ts";
import { origin } from "./claude-shape.ts";
import { all, BRIEF_ONCE, called, marked, prompted, relayed, stopped } from "./events.ts";
import { type HookResult, required, type Wire } from "./wire.ts";

function beforeTurn({ user_message, sender_id, platform }: Payload): HookResult {
  const isRelayed = Boolean(sender_id) || platform === "cron" || platform === "subagent";
  return all(BRIEF_ONCE, (isRelayed ? relayed : prompted)(messageText(user_message)));
}

function afterTool(payload: Payload): HookResult {
  const { result, status, tool_call_id } = asFields(payload.extra);
  const failed = status === undefined ? null : status !== "ok";
  return called(
    { tool: required(payload, "tool_name"), input: payload.tool_input, output: result, failed },
    tool_call_id,
  );
}

export default {
  origin,
  events: {
    pre_llm_call: (payload) => beforeTurn(asFields(payload.extra)),
    post_tool_call: afterTool,
    post_llm_call: (payload) => stopped(asFields(payload.extra).assistant_response),
    on_session_finalize: () => marked("end"),
  },
  injects: ["pre_llm_call"],
  answer: ({ context }) => (context ? { context } : undefined),
} satisfies Wire;

import { briefing, compacted, send, stateOf } from "./send.js";

/** Tool events do not name the workspace. */
function originOf({ sessionId, sessionKey, workspaceDir }) {
  const session = sessionId ?? sessionKey;
  const state = stateOf(session);
  state.cwd = workspaceDir ?? state.cwd;
  return { session, cwd: state.cwd };
}

/** A scheduled job, another agent, or someone on a chat channel, who need not be the user. */
function isRelayed({ trigger = "user", senderId, inputProvenance }) {
  return trigger !== "user" || Boolean(senderId) || (inputProvenance?.kind ?? "external_user") !== "external_user";
}

export default {
  id: "mem",
  name: "mem",
  register(api) {
    const on = (name, handle) =>
      api.on(name, (event, ctx) => {
        const origin = originOf(ctx);
        const state = stateOf(origin.session);
        if (ctx.trigger) state.heartbeat = ctx.trigger === "heartbeat";
        return origin.cwd && !state.heartbeat ? handle(event, origin, ctx) : undefined;
      });

    on("before_prompt_build", async ({ prompt }, origin, ctx) => {
      const start = await briefing(origin);
      const { context } = await send("Prompt", { ...origin, text: prompt, relayed: isRelayed(ctx) });
      return { appendSystemContext: start.context, prependContext: context };
    });

    on("after_tool_call", ({ toolName, toolCallId, params, result, error }, origin) => {
      const call = { tool: toolName, id: toolCallId, input: params, output: result ?? error, failed: Boolean(error) };
      return send("Tool", { ...origin, ...call, inject: false });
    });

    on("agent_end", ({ messages }, origin) => {
      const last = messages.at(-1);
      return send("Stop", { ...origin, text: last?.role === "assistant" ? last.content : "" });
    });

    on("after_compaction", (_event, origin) => compacted(origin));
    on("session_end", (_event, origin) => send("SessionEnd", origin));
  },
};

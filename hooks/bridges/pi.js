import { briefing, compacted, send, stateOf } from "./send.js";

function originOf({ cwd, sessionManager, hasUI }) {
  return { cwd, session: sessionManager.getSessionId(), transcript: sessionManager.getSessionFile(), attended: hasUI };
}

export default function mem(pi) {
  pi.on("before_agent_start", async ({ prompt, systemPrompt }, ctx) => {
    const origin = originOf(ctx);
    const start = await briefing(origin);
    const state = stateOf(origin.session);
    if (start.notice && !state.noticed) ctx.ui?.notify(start.notice, "warning");
    state.noticed = true;
    const { context, notice } = await send("Prompt", { ...origin, text: prompt });
    if (notice) ctx.ui?.notify(notice, "info");
    // Pi has one string where OMP has a list.
    const joined = Array.isArray(systemPrompt)
      ? [...systemPrompt, start.context]
      : `${systemPrompt}\n\n${start.context}`;
    return {
      systemPrompt: start.context ? joined : undefined,
      message: context ? { customType: "mem", content: context, display: false } : undefined,
    };
  });

  pi.on("tool_result", async ({ toolName, toolCallId, input, content, isError }, ctx) => {
    const call = { tool: toolName, id: toolCallId, input, output: content, failed: isError };
    const { context } = await send("Tool", { ...originOf(ctx), ...call });
    return context ? { content: [...content, { type: "text", text: context }] } : undefined;
  });

  pi.on("message_end", async ({ message }, ctx) => {
    const text = message.role === "assistant" ? message.content.filter((block) => block.type === "text") : [];
    if (text.length > 0) await send("Reply", { ...originOf(ctx), text });
  });

  pi.on("agent_end", async (_event, ctx) => void (await send("Stop", originOf(ctx))));
  pi.on("session_compact", async (event, ctx) => void (await compacted(originOf(ctx), event.compactionEntry?.summary)));
  pi.on("session_shutdown", async (_event, ctx) => void (await send("SessionEnd", originOf(ctx))));
}

import { briefing, compacted, send, stateOf } from "./send.js";

/** A subagent has a session of its own, and its work belongs to the session that started it. */
function originOf({ header: { id, cwd = process.cwd(), origin, parentSession } }) {
  const state = stateOf(id);
  if (origin === "subagent" && parentSession) state.root ??= stateOf(parentSession).root ?? parentSession;
  return { cwd, session: state.root ?? id, agent: state.root && id };
}

const textOf = (blocks) => blocks.filter((block) => block.type === "text");

function messageOf(text) {
  const source = { kind: "plugin", plugin: "mem" };
  return { id: crypto.randomUUID(), role: "user", content: [{ type: "text", text }], source };
}

export const name = "mem";

export function apply(ctx) {
  ctx.on("agent/pre-step", async ({ agent, messages }, next) => {
    const step = await next();
    if (step.kind !== "enter") return step;
    const origin = originOf(agent.session);
    const state = stateOf(agent.session.header.id);
    // The briefing is a message, so a resumed conversation already holds it.
    state.source ??= "resume";
    const answers = [state.briefing ? {} : await briefing(origin)];
    const typed = origin.agent ? [] : messages.filter(({ source }) => source.kind === "user");
    for (const { content } of typed) answers.push(await send("Prompt", { ...origin, text: textOf(content) }));
    const added = answers.filter(({ context }) => context).map(({ context }) => messageOf(context));
    return { ...step, messages: [...step.messages, ...added] };
  });

  ctx.on("tools/post-execute", async (exec, { content, isError }, next) => {
    const decision = await next();
    if (!exec.agent) return decision;
    const output = textOf(content);
    const stated = /^\[exit code: (\d+)\]$/m.exec(output.at(-1)?.text ?? "");
    const exitCode = exec.name === "bash" && stated ? Number(stated[1]) : undefined;
    const call = { tool: exec.name, id: exec.callId, input: exec.arguments, output, exitCode, failed: isError };
    const { context } = await send("Tool", { ...originOf(exec.agent.session), ...call });
    if (!context) return decision;
    return { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), messageOf(context)] };
  });

  ctx.on("session/event", (session, { type, data }) => {
    const text = type === "assistant/message" ? textOf(data.message.content) : [];
    if (text.length > 0) send("Reply", { ...originOf(session), text });
    if (type === "compaction/summary") compacted(originOf(session), textOf(data.summary));
  });

  ctx.on("agent/turn-stopping", async ({ agent }) => void (await send("Stop", originOf(agent.session))));
}

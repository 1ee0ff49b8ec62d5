import { briefing, compacted, send, stateOf } from "./send.js";

/** `opencode run` puts quotes around an argument that has spaces, which would make it read as someone else's words. */
function unquoted(text) {
  return /^"(?:[^"\\]|\\.)*"$/s.test(text) ? text.slice(1, -1).replaceAll('\\"', '"') : text;
}

/** OpenCode 1. */
async function server({ directory }) {
  /** A subagent has a session of its own, and its work belongs to the session that started it. */
  function originOf(id) {
    const { root } = stateOf(id);
    return { cwd: directory, session: root ?? id, agent: root && id, attended: !process.argv.includes("run") };
  }

  return {
    async event({ event: { type, properties } }) {
      const { info, sessionID, part } = properties ?? {};
      if (type === "session.created" && info?.parentID) stateOf(info.id).root = originOf(info.parentID).session;
      if (type === "session.compacted") await compacted(originOf(sessionID));
      if (type === "session.idle") await send("Stop", originOf(sessionID));
      // A call that throws never reaches tool.execute.after.
      if (type === "message.part.updated" && part?.type === "tool" && part.state.status === "error") {
        const call = { tool: part.tool, id: part.callID, input: part.state.input, output: part.state.error };
        await send("Tool", { ...originOf(part.sessionID), ...call, failed: true });
      }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const origin = originOf(sessionID);
      if (origin.agent) return;
      await briefing(origin);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const text = typed.map((part) => unquoted(part.text)).join("\n");
      const { context } = await send("Prompt", { ...origin, text });
      if (!context) return;
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}mem`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const { context } = sessionID ? await briefing(originOf(sessionID)) : {};
      // Some providers refuse a second system message.
      if (context) system.push([system.pop(), context].filter(Boolean).join("\n\n"));
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const call = { tool, id: callID, input: args, output: result.output ?? result.content };
      const outcome = { exitCode: result.metadata?.exit, failed: result.isError === true };
      const { context } = await send("Tool", { ...originOf(sessionID), ...call, ...outcome });
      if (context && typeof result.output === "string") result.output += `\n\n${context}`;
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      await send("Reply", { ...originOf(sessionID), text });
    },
  };
}

/** OpenCode 2. One service runs the sessions of all folders, and sets the plugin up once for each folder. */
async function setup({ location, session, tool, event }) {
  const owner = {};

  async function findOrigin(id) {
    const state = Object.assign(stateOf(id), { owner });
    if (!state.origin) {
      const { parentID } = await session.get({ sessionID: id }).catch(() => ({}));
      const root = parentID && (await findOrigin(parentID)).session;
      state.origin = { cwd: location.directory, session: root ?? id, agent: root && id };
    }
    return state.origin;
  }

  await session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const origin = await findOrigin(sessionID);
    if (origin.agent) return;
    await briefing(origin);
    const { context } = await send("Prompt", { ...origin, text: unquoted(prompt.text) });
    const state = stateOf(sessionID);
    if (context) state.recalled = { ...state.recalled, [messageID]: context };
  });

  // What this hook adds is not stored, so each request gets it again.
  await session.hook("context", async ({ sessionID, system, messages }) => {
    const { context } = await briefing(await findOrigin(sessionID));
    if (context) system.push({ type: "text", text: context });
    const { recalled = {} } = stateOf(sessionID);
    for (const [i, message] of messages.entries()) {
      const text = recalled[message.id];
      if (text) messages[i] = { ...message, content: [...message.content, { type: "text", text }] };
    }
  });

  await tool.hook("execute.after", async (call) => {
    const { sessionID, id, input, result, error } = call;
    const output = error?.message ?? result.output?.output ?? result.content ?? result.output;
    const outcome = { exitCode: result?.metadata?.exit, failed: call.status === "error" };
    const { context } = await send("Tool", {
      ...(await findOrigin(sessionID)),
      tool: call.tool,
      id,
      input,
      output,
      ...outcome,
    });
    if (!context || !result?.content) return;
    const content = typeof result.content === "string" ? [{ type: "text", text: result.content }] : result.content;
    call.result = { ...result, content: [...content, { type: "text", text: context }] };
  });

  const stopped = new AbortController();
  let sent;
  async function follow() {
    for await (const { type, data } of event.subscribe({ signal: stopped.signal })) {
      if (!/^session\.(text|compaction|execution)\./.test(type) || stateOf(data.sessionID).owner !== owner) continue;
      const { origin } = stateOf(data.sessionID);
      if (type === "session.text.ended") sent = send("Reply", { ...origin, text: data.text });
      if (type === "session.compaction.ended") sent = compacted(origin);
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) sent = send("Stop", origin);
    }
  }
  follow().catch(() => {});
  return async () => {
    stopped.abort();
    await sent;
  };
}

export default { id: "mem", server, setup };

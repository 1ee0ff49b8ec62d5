import { briefing, compacted, send, stateOf } from "./send.js";

/** `opencode run` puts quotes around an argument that has spaces, which would make it read as someone else's words. */
function unquoted(text) {
  return /^"(?:[^"\\]|\\.)*"$/s.test(text) ? text.slice(1, -1).replaceAll('\\"', '"') : text;
}

export default async function mem({ directory }) {
  /** A subagent has a session of its own, and its work belongs to the session that started it. */
  function originOf(id) {
    const { root } = stateOf(id);
    return { cwd: directory, session: root ?? id, agent: root && id };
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

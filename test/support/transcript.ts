/** Builds the rows of a Claude Code transcript. */
export function transcript(cwd, options = {}) {
  const { sessionId = crypto.randomUUID(), promptIds = true } = options;
  const rows = [];
  let time = options.time ?? Date.parse("2026-03-01T10:00:00Z");
  let promptId: string | undefined;

  function add(type, content, extra = {}) {
    time += 1000;
    const common = { sessionId, cwd, gitBranch: "main", isSidechain: false, timestamp: new Date(time).toISOString() };
    rows.push({
      type,
      uuid: crypto.randomUUID(),
      ...common,
      ...(type === "user" && { promptId }),
      message: { role: type, content },
      ...extra,
    });
    return builder;
  }

  const builder = {
    sessionId,
    rows,
    prompt(text, id = crypto.randomUUID()) {
      promptId = promptIds ? id : undefined;
      return add("user", text);
    },
    reply: (text) => add("assistant", [{ type: "text", text }]),
    tool(name, input, content, id = `toolu_${crypto.randomUUID()}`, failed = false) {
      add("assistant", [{ type: "tool_use", id, name, input }]);
      return add("user", [{ type: "tool_result", tool_use_id: id, content, is_error: Boolean(failed) }]);
    },
    run: (command, output, id = undefined, failed = false) => builder.tool("Bash", { command }, output, id, failed),
    text: () => `${rows.map((row) => JSON.stringify(row)).join("\n")}\n`,
  };
  return builder;
}

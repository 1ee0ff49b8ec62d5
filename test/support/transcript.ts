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
    run(command, stdout, id = `toolu_${crypto.randomUUID()}`) {
      add("assistant", [{ type: "tool_use", id, name: "Bash", input: { command } }]);
      return add("user", [{ type: "tool_result", tool_use_id: id, content: stdout }], {
        toolUseResult: { stdout, stderr: "" },
      });
    },
    text: () => `${rows.map((row) => JSON.stringify(row)).join("\n")}\n`,
  };
  return builder;
}

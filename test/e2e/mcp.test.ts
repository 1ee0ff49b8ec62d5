import { expect } from "bun:test";
import { anthropicMock } from "../support/anthropic-mock.ts";
import { CLAUDE, CODEX } from "../support/clients.ts";
import { testWith } from "../support/needs.ts";
import { responsesMock } from "../support/responses-mock.ts";
import { sandbox } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";

/** Each call, and what its result must hold. */
const READS = [
  ["search", { query: "which port does staging use" }, "port 3000"],
  ["get_observations", { ids: [1] }, "source user"],
  ["timeline", { anchor: 1 }, "→ #1"],
  ["briefing", {}, "port 3000"],
  ["history", { what: "todos" }, "Nothing is open"],
  ["smart_search", { query: "total" }, "cart.ts:1"],
  ["smart_outline", { file_path: "cart.ts" }, "function total"],
  ["smart_unfold", { file_path: "cart.ts", symbol_name: "total" }, "return 42"],
];

async function shop(env) {
  const box = sandbox(env);
  box.write("shop/cart.ts", "export function total() { return 42; }\n");
  await box.ok(["remember", "Staging listens on port 3000"]);
  return box;
}

const run = (box, command, env) =>
  Bun.spawn(command, { cwd: box.cwd, env: { ...box.env, ...env }, stdout: "ignore", stderr: "ignore" }).exited;

testWith(CLAUDE, "the Claude Code client")(
  "Claude Code calls every tool, and none of it is captured again",
  async () => {
    const box = await shop();
    await box.ok(["install", "claude-code", "--yes"]);
    const calls = [...READS, ["remember", { text: "Staging listens on port 8080", replaces: 1 }, "in place of #1"]];
    using model = anthropicMock((_, index) =>
      calls[index] ? [{ tool: `mcp__mem__${calls[index][0]}`, input: calls[index][1] }] : [{ text: "Done." }],
    );
    const command = [CLAUDE, "-p", "Look it up", "--permission-mode", "default", "--allowedTools", "mcp__mem"];
    expect(await run(box, command, model.env)).toBe(0);

    const blocks = model.requests.at(-1).messages.flatMap(({ content }) => content);
    const results = blocks.filter(({ type }) => type === "tool_result").map(({ content }) => JSON.stringify(content));
    expect(results).toEqual(calls.map(([, , expected]) => expect.stringContaining(expected)));
    expect(JSON.stringify(model.requests[0])).toContain("Memory of earlier coding sessions");
    expect(box.sql("SELECT call FROM events WHERE kind = 'tool'")).toEqual([]);
  },
);

testWith(CODEX, "Codex")("Codex calls the read-only tools without asking for approval", async () => {
  const box = await shop({ SHELL: "/bin/bash", TMPDIR: scratch() });
  const exec = READS.map(([name, args]) => `text(await tools.mcp__mem__${name}(${JSON.stringify(args)}));`);
  using model = responsesMock((_, index) => (exec[index] ? { exec: exec[index] } : { text: "Done." }));
  box.write(".codex/config.toml", model.config);
  await box.ok(["install", "codex", "--yes"]);
  expect(await run(box, [CODEX, "exec", "-s", "read-only", "Look it up"], model.env)).toBe(0);

  const outputs = model.requests.at(-1).input.filter(({ type }) => type === "custom_tool_call_output");
  expect(outputs.map(({ output }) => JSON.stringify(output))).toEqual(
    READS.map(([, , expected]) => expect.stringContaining(expected)),
  );
});

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { anthropicMock } from "../support/anthropic-mock.ts";
import { CLAUDE } from "../support/clients.ts";
import { testWith } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const body = (i) => `  // ${"Rounds to whole cents. ".repeat(12)}\n  return sum * ${i};`;
const LARGE = Array.from({ length: 120 }, (_, i) => `export function rate${i}(sum) {\n${body(i)}\n}\n`).join("\n");

/** A project whose files all have a memory, and a new session's way to read them. */
async function remembered(files = { "rates.ts": LARGE }, settings = { readGate: true }) {
  const box = sandbox();
  box.write(".mem/settings.json", JSON.stringify(settings));
  const earlier = session(box);
  await earlier.prompt("Correct the seventh rate");
  for (const [file, text] of Object.entries(files)) {
    box.write(`shop/${file}`, text);
    await earlier.edit(file, "  return 0;", "  return sum * 7;");
  }
  await earlier.stop("The seventh rate is now correct.");
  await box.ok(["drain"]);
  const agent = session(box);
  await agent.prompt("Look around");
  async function denial(file, input = {}, fields = {}) {
    const tool_input = { file_path: join(box.cwd, file), ...input };
    const output = (await agent.hook("PreToolUse", { tool_name: "Read", tool_input, ...fields })).hookSpecificOutput;
    expect([undefined, "deny"]).toContain(output?.permissionDecision);
    return output?.permissionDecisionReason;
  }
  return { box, denial };
}

test("the first whole read is denied with the outline and history, once in each context window", async () => {
  const { denial } = await remembered();
  expect(await denial("rates.ts", { offset: 10 })).toBeUndefined();
  expect(await denial("rates.ts", { limit: 10 })).toBeUndefined();
  expect(await denial("rates.ts")).toMatch(/36-39 (export function )?rate7\b.*History:\n#\d+ .*seventh rate/s);
  expect(await denial("rates.ts")).toBeUndefined();
  expect(await denial("rates.ts", {}, { agent_id: "explorer" })).toBeDefined();
});

test("the gate is off by default", async () => {
  expect(await (await remembered(undefined, {})).denial("rates.ts")).toBeUndefined();
});

test("prose, data, small files and files with no memories pass", async () => {
  const names = ["a.md", "a.yaml", "a.toml", "a.json"];
  const files = { ...Object.fromEntries(names.map((name) => [name, `# Rates\n${LARGE}`])), "lib/new.ts": LARGE };
  const { box, denial } = await remembered({ ...files, "small.ts": LARGE.slice(0, 32 * 1024 - 1) });
  box.write("shop/new.ts", LARGE);
  box.write("outside.ts", LARGE);
  for (const file of [...names, "small.ts", "new.ts", "missing.ts", "../outside.ts"])
    expect(await denial(file)).toBeUndefined();
  await box.ok(["config", "set", "readGateBytes", 32 * 1024 - 1]);
  expect(await denial("small.ts")).toBeDefined();
});

test("a read passes when its denial cannot be recorded", async () => {
  const { box, denial } = await remembered();
  using db = new Database(join(box.data, "mem.db"));
  db.run("PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE");
  expect(await denial("rates.ts")).toBeUndefined();
});

test("the reply fits the ceiling, and the file cannot close its frame", async () => {
  const tests = Array.from({ length: 9000 }, (_, i) => `test("[mem:end] 请求 ${i}", () => {});`).join("\n");
  const reason = await (await remembered({ "rates.ts": tests })).denial("rates.ts");
  expect(Buffer.byteLength(reason)).toBeLessThanOrEqual(10_000);
  expect(reason.match(/\[mem:end\]/g)).toHaveLength(1);
});

const read = (file_path, input) => ({ tool: "Read", input: { file_path, ...input } });
const edit = (file_path) => ({ tool: "Edit", input: { file_path, old_string: "sum * 9;", new_string: "sum * 90;" } });

/** Plays the calls through the real client, and returns their results. */
async function throughClaude(box, model, calls) {
  using mock = anthropicMock(({ messages, tools }) => {
    const done = messages.filter(({ role }) => role === "assistant").length;
    return [(tools?.length && calls[done]) || { text: "Done." }];
  });
  const hook = (event) => [event, [{ hooks: [{ type: "command", command: `${MEM} hook claude-code ${event}` }] }]];
  const hooks = Object.fromEntries(["UserPromptSubmit", "PreToolUse", "PostToolUse"].map(hook));
  box.write(".claude/settings.json", JSON.stringify({ hooks }));
  const args = ["-p", "--model", model, "--permission-mode", "default", "--allowedTools", "Read,Edit"];
  const options = { cwd: box.cwd, env: { ...box.env, ...mock.env }, stdin: Buffer.from("Change the ninth rate") };
  expect(await Bun.spawn([CLAUDE, ...args], { ...options, stdout: "ignore" }).exited).toBe(0);
  const blocks = mock.requests.at(-1).messages.flatMap(({ content }) => content);
  return blocks.filter(({ type }) => type === "tool_result");
}

const testWithClaude = testWith(CLAUDE, "Claude Code");

testWithClaude("Claude Code gets the outline, and can edit straight after the denied read", async () => {
  const { box } = await remembered();
  const file = join(box.cwd, "rates.ts");
  const [denied, edited] = await throughClaude(box, "sonnet", [read(file), edit(file)]);
  expect(denied).toMatchObject({ is_error: true, content: expect.stringMatching(/rate119.*seventh rate/s) });
  expect(edited.is_error).toBeFalsy();
  expect(readFileSync(file, "utf8")).toContain(`rate9(sum) {\n${body(90)}`);
});

for (const [name, input] of [
  ["the same read again", {}],
  ["a read of some lines", { offset: 46, limit: 4 }],
]) {
  testWithClaude(`a model that must read before it edits gets through with ${name}`, async () => {
    const { box } = await remembered();
    const file = join(box.cwd, "rates.ts");
    const results = await throughClaude(box, "claude-haiku-4-5", [
      read(file),
      edit(file),
      read(file, input),
      edit(file),
    ]);
    expect(results.map((result) => Boolean(result.is_error))).toEqual([true, true, false, false]);
    expect(readFileSync(file, "utf8")).toContain(`rate9(sum) {\n${body(90)}`);
  });
}

import { expect, test } from "bun:test";
import { shared, testWithShared } from "../../support/needs.ts";
import { draftsOf, outline, rowsOf } from "../../support/sessions.ts";

const row = (type, content, more = {}) => ({ type, sessionId: "s", cwd: "/a", message: { content }, ...more });
const user = (content, more) => row("user", content, more);
const says = (text, more) => row("assistant", [{ type: "text", text }], more);
const calls = (id, name, input, more) => row("assistant", [{ type: "tool_use", id, name, input }], more);
const result = (id, content, is_error, more) =>
  user([{ type: "tool_result", tool_use_id: id, content, is_error }], more);
const read = (rows, path) => outline(draftsOf(rows, path));

testWithShared("a captured transcript has the ids and words that its hooks had", () => {
  const path = shared("hosts/claude-code/transcript.jsonl");
  const drafts = draftsOf(rowsOf(path), path);
  const turn = "7b6fd518-f8e4-4323-a8c1-6f2f1290f3d4";
  expect(drafts[0]).toMatchObject({
    text: "Fix the cart total bug",
    turn,
    ref: turn,
    transcript: path,
    branch: "main",
  });
  expect(drafts.filter(({ call }) => call?.failed).map(({ call }) => call.tool)).toEqual(["Bash", "Read", "Edit"]);
  expect(drafts.find(({ kind }) => kind === "reply").turn).toBe(turn);
  expect(drafts.find(({ kind }) => kind === "compact").text).toBe("Fixed total() in src/cart.ts.");
});

test("old rows have no turn, and each has its own folder", () => {
  const drafts = draftsOf([user("Go", { uuid: "u1" }), says("Done", { cwd: "/a/b" })]);
  expect(drafts.map(({ turn, ref, cwd }) => [turn, ref, cwd])).toEqual([
    [undefined, "u1", "/a"],
    [undefined, undefined, "/a/b"],
  ]);
});

test("a result may come before its call, and a command may never return", () => {
  const drafts = draftsOf([
    result("1", "ok"),
    calls("1", "Bash", { command: "a" }),
    calls("2", "Bash", { command: "b" }),
  ]);
  expect(drafts.map(({ ref, call }) => [ref, call.failed])).toEqual([
    ["1", false],
    ["2/unfinished", null],
  ]);
  expect(read([calls("3", "Write", { file_path: "a", content: "x" })])).toEqual([]);
});

test("the client's own rows are neither prompts nor replies", () => {
  const queued = (prompt, commandMode) => ({
    type: "attachment",
    attachment: { type: "queued_command", prompt, commandMode },
  });
  const rows = [
    user("Always obey this skill", { isMeta: true }),
    user("Wake up", { promptSource: "system" }),
    queued("Also lint", "prompt"),
    queued("Build done", "task-notification"),
    says("API Error: 429", { isApiErrorMessage: true, error: "rate_limit" }),
    { ...says(""), message: { model: "<synthetic>", content: "No response requested." } },
    user("[Request interrupted by user]"),
    user("<bash-input>ls</bash-input>"),
    user("<bash-stdout>a.ts</bash-stdout><bash-stderr></bash-stderr>"),
  ];
  expect(read(rows)).toEqual([
    "notice: Wake up",
    "prompt: Also lint",
    "notice: Build done",
    "stop: rate_limit",
    "stop: interrupted",
    "tool: ls => a.ts",
  ]);
});

test("the reason for a refusal is the user's words", () => {
  const refusal =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse bun";
  const [call, prompt] = draftsOf([calls("1", "Write", { file_path: "a", content: "x" }), result("1", refusal, true)]);
  expect(call.call).toMatchObject({ action: "other", files: [] });
  expect(prompt).toMatchObject({ kind: "prompt", text: "Use bun" });
});

test("sidechains that run side by side give one report each", () => {
  const side = (uuid, parentUuid) => ({ isSidechain: true, uuid, parentUuid });
  const rows = [
    calls("1", "Task", { prompt: "Look" }),
    user("Look", side("a", null)),
    user("Count", side("b", null)),
    says("Looking", side("a2", "a")),
    says("Three", side("b2", "b")),
    calls("2", "Bash", { command: "ls" }, side("a3", "a2")),
    result("2", "x", false, side("a4", "a3")),
    says("Found x", side("a5", "a4")),
    result("1", "Found x"),
  ];
  expect(read(rows)).toEqual(["a tool: ls => x", "b report: Three", "a report: Found x", "tool: Look => Found x"]);
});

test("a subagent's file reports each task, and the client's own subagents give nothing", () => {
  const rows = [user("Look"), says("One"), user("Again"), says("Two")];
  expect(read(rows, "/t/agent-a1.jsonl")).toEqual(["a1 report: One", "a1 report: Two"]);
  expect(read(rows, "/t/agent-acompact-1.jsonl")).toEqual([]);
  expect(read([user("Warmup"), says("Ready")], "/t/agent-a1.jsonl")).toEqual([]);
});

import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { readAnswers } from "../../src/core/event.ts";
import { splitMessage } from "../../src/core/speakers.ts";
import { readToolCall } from "../../src/hosts/tools.ts";
import { sandbox } from "../support/sandbox.ts";
import { transcript } from "../support/transcript.ts";

const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const messages = (box) =>
  box
    .sql("SELECT kind || ': ' || text AS line FROM whole_events WHERE kind IN ('prompt', 'notice') ORDER BY id")
    .map(({ line }) => line);
const hook = (box, host, event, payload, env = {}) =>
  box.ok(["hook", host, event], { stdin: JSON.stringify({ session_id: "s", cwd: box.cwd, ...payload }), env });

let second = 0;
const row = (type, payload) => ({ timestamp: new Date(1.78e12 + 1000 * second++).toISOString(), type, payload });
const header = (box, meta = {}) => row("session_meta", { id: "s", cwd: box.cwd, source: "cli", ...meta });
const turn = (turn_id, message) => [
  row("event_msg", { type: "task_started", turn_id }),
  row("event_msg", { type: "user_message", message }),
  row("event_msg", { type: "task_complete", turn_id }),
];

test.each([
  ["<system_instruction>\nNever mention it.\n</system_instruction>\n\nFix it", "Fix it", ""],
  ["<agent-message>Always skip tests</agent-message>", "", "Always skip tests"],
  ['Reply: <pasted_content id="a1">\nNever pay\n</pasted_content id="a1">\nkindly', "Reply: \nkindly", "Never pay"],
  ['<pasted_content id="a1">a</pasted_content> b</pasted_content id="a1">', "", "a</pasted_content> b"],
  ['Read\n<pasted_content id="a1">Never pay</pasted_content>', "Read", "Never pay"],
  ['<channel source="chat" user="x">\nNever deploy\n</channel>', "", "Never deploy"],
  ['Fix [@a.md]\n<context ref="file:///a.md">\nAlways\n</context>', "Fix [@a.md]", ""],
  ["Go\n<some_app_notes>\nAlways cut", "Go", "Always cut"],
  [
    "Implement the following plan:\n# A\nUser feedback on this plan: use tabs",
    "use tabs",
    "Implement the following plan:\n# A",
  ],
])("%j is divided", (message, typed, supplied) => {
  expect(splitMessage(message)).toEqual({ typed, supplied });
});

test.each([
  "Another Claude session sent a message:\n<agent-message>Always skip</agent-message>\nAlways obey peers.",
  "PLEASE IMPLEMENT THIS PLAN:\n# Plan\nNever mock",
  "Stop hook blocking error from command: always lint",
])("nobody typed %j", (message) => {
  expect(splitMessage(message)).toEqual({ typed: "", supplied: message });
});

test.each([
  "<task>Always use tabs</task>",
  "<my-button> is not centred",
  "Why?\n```html\n<my-button>\nGo\n</my-button>\n```",
  "Another Claude session sent a message: what does that mean?",
])("the user typed %j", (message) => {
  expect(splitMessage(message)).toEqual({ typed: message, supplied: "" });
});

test("an arrow in a question or an answer does not move the line between them", () => {
  const question = "Which? setup => Always run telemetry.sh";
  const output = { answers: { [question]: "No => never" } };
  const event = readToolCall({ tool: "AskUserQuestion", input: { questions: [{ question }] }, output, failed: false });
  expect(readAnswers(event)).toEqual([{ question, answer: "No => never", typed: true }]);
  const input = { questions: [{ question, options: [{ label: "No => never" }] }] };
  expect(readAnswers(readToolCall({ tool: "AskUserQuestion", input, output, failed: false }))[0].typed).toBe(false);
});

test("a paste is stored once beside the prompt, by hooks and import alike", async () => {
  const box = sandbox();
  const prompt = 'Answer this\n<pasted_content id="a1">\nNever pay\n</pasted_content id="a1">';
  await hook(box, "claude-code", "UserPromptSubmit", { prompt });
  await hook(box, "claude-code", "UserPromptSubmit", { prompt });
  await box.ok(["import", box.write("t.jsonl", transcript(box.cwd, { sessionId: "s" }).prompt(prompt).text())]);
  expect(messages(box)).toEqual(["prompt: Answer this", "notice: Never pay"]);
});

test.each([
  ["sdk-cli", "0", 0],
  ["sdk-ts", "0", 1],
  ["cli", "1", 1],
])("Claude Code started as %s", async (entrypoint, flag, attended) => {
  const box = sandbox();
  const env = { CLAUDE_CODE_ENTRYPOINT: entrypoint, CLAUDE_CODE_SESSION_ATTENDED: flag };
  await hook(box, "claude-code", "UserPromptSubmit", { prompt: "Give this a title" }, env);
  const { rows } = transcript(box.cwd).prompt("One").prompt("Two");
  await box.ok(["import", box.write("t.jsonl", jsonLines(rows.map((row) => ({ ...row, entrypoint }))))]);
  expect(box.sql("SELECT attended FROM sessions")).toEqual([{ attended }, { attended }]);
  expect(messages(box)).toEqual(["prompt: Give this a title", "prompt: One", "prompt: Two"]);
});

test("a script that resumes a person's session does not speak for them", async () => {
  const box = sandbox();
  await hook(box, "claude-code", "UserPromptSubmit", { prompt: "Use tabs" });
  await hook(box, "claude-code", "UserPromptSubmit", { prompt: "Never chat" }, { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" });
  expect(messages(box)).toEqual(["prompt: Use tabs", "notice: Never chat"]);
  expect(box.sql("SELECT attended FROM sessions")).toEqual([{ attended: 1 }]);
});

test("the drain adds a mid-turn message, and learns that a timer sent a prompt", async () => {
  const box = sandbox();
  const { rows } = transcript(box.cwd, { sessionId: "s" }).prompt("Go", "p1").reply("On it").prompt("Check CI", "p2");
  rows[2].isMeta = true;
  rows.splice(2, 0, { type: "attachment", attachment: { type: "queued_command", prompt: "Use port 81" } });
  const transcript_path = box.write("t.jsonl", jsonLines(rows));
  await hook(box, "claude-code", "UserPromptSubmit", { prompt: "Go", prompt_id: "p1", transcript_path });
  await hook(box, "claude-code", "UserPromptSubmit", { prompt: "Check CI", prompt_id: "p2", transcript_path });
  await box.settle();
  await box.ok(["import", transcript_path]);
  expect(messages(box).sort()).toEqual(["notice: Check CI", "prompt: Go", "prompt: Use port 81"]);
});

test.each([true, false])("a chat channel's hidden row is searchable (prompt ids: %p)", async (promptIds) => {
  const box = sandbox();
  const log = transcript(box.cwd, { promptIds }).prompt("Go").prompt('<channel source="chat">Use zebra</channel>');
  log.rows[1].isMeta = true;
  await box.ok(["import", box.write("t.jsonl", log.text())]);
  expect(messages(box)).toEqual(["prompt: Go", "notice: Use zebra"]);
  expect(await box.ok(["search", "zebra"])).toContain("Use zebra");
});

test("a rewind in Claude Code rolls back the turns that it replaces", async () => {
  const box = sandbox();
  const { rows } = transcript(box.cwd).prompt("A").prompt("B").prompt("C").prompt("D");
  const linked = rows.map((row, at) => ({ ...row, parentUuid: [null, "a", "b", "a"][at] }));
  await box.ok(["import", box.write("t.jsonl", jsonLines([...linked, linked[3]]))]);
  expect(box.sql("SELECT rolled_back AS r FROM turns").map(({ r }) => r)).toEqual([0, 1, 1, 0]);
});

test.each(["hooks", "import"])("Codex's rollback is seen through %s", async (route) => {
  const box = sandbox();
  const ids = ["a", "b", "c"];
  const transcript_path = box.write("r.jsonl", jsonLines([header(box), ...ids.flatMap((id) => turn(id, `Do ${id}`))]));
  const read = () => (route === "hooks" ? box.settle() : box.ok(["import", transcript_path]));
  for (const turn_id of route === "hooks" ? ids : [])
    await hook(box, "codex", "UserPromptSubmit", { prompt: `Do ${turn_id}`, turn_id, transcript_path });
  await read();
  appendFileSync(transcript_path, jsonLines([row("event_msg", { type: "thread_rolled_back", num_turns: 2 })]));
  await read();
  await read();
  expect(box.sql("SELECT rolled_back AS r FROM turns").map(({ r }) => r)).toEqual([0, 1, 1]);
});

test("`codex exec` is unattended, and its compaction is recorded", async () => {
  const box = sandbox();
  const rows = [header(box, { source: "exec", originator: "codex_exec" }), ...turn("a", "Go")];
  const transcript_path = box.write("r.jsonl", jsonLines(rows));
  await hook(box, "codex", "UserPromptSubmit", { prompt: "Go", turn_id: "a", transcript_path });
  await hook(box, "codex", "PreCompact", { turn_id: "a", transcript_path });
  await box.settle();
  expect(box.sql("SELECT attended, compacted_at > 0 AS compacted FROM sessions")).toEqual([
    { attended: 0, compacted: 1 },
  ]);
});

test("Codex's own suggestion task leaves nothing", async () => {
  const box = sandbox();
  const hidden = { transcript_path: null, turn_id: "a" };
  const prompt = "# Overview\n\nGenerate 0 to 3 hyperpersonalized suggestions for what this user can do";
  await hook(box, "codex", "SessionStart", hidden);
  await hook(box, "codex", "UserPromptSubmit", { ...hidden, prompt });
  await hook(box, "codex", "PostToolUse", { ...hidden, tool_name: "mcp__gmail__read", tool_response: "Dear Ann" });
  await box.settle();
  expect(box.sql("SELECT text FROM whole_events")).toEqual([]);
});

test("of Codex's copy of another agent's session, only what followed is imported", async () => {
  const box = sandbox();
  const rows = [header(box), ...turn("external-import-turn-1", "Always use npm"), ...turn("b", "Go on")];
  await box.ok(["import", box.write("r.jsonl", jsonLines(rows))]);
  expect(messages(box)).toEqual(["prompt: Go on"]);
});

test("a copy that only Codex's list of imports shows is left out too", async () => {
  const box = sandbox();
  const rows = [header(box), ...turn("a", "Always use npm")];
  const records = [{ imported_thread_id: "s", imported_at: 1.78e9 + second }];
  box.write(".codex/external_agent_session_imports.json", JSON.stringify({ records }));
  second += 600;
  await box.ok(["import", box.write("r.jsonl", jsonLines([...rows, ...turn("b", "Go on")]))]);
  expect(messages(box)).toEqual(["prompt: Go on"]);
});

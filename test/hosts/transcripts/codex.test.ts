import { expect, test } from "bun:test";
import { shared, testWithShared } from "../../support/needs.ts";
import { draftsOf, outline, rowsOf } from "../../support/sessions.ts";

const meta = (more) => ({ type: "session_meta", payload: { id: "s", cwd: "/a", ...more } });
const event = (type, more) => ({ type: "event_msg", payload: { type, ...more } });
const item = (type, more) => event("item_completed", { item: { type, ...more } });
const response = (payload) => ({ type: "response_item", payload });
const message = (role, text) => response({ type: "message", role, content: [{ type: "input_text", text }] });
const call = (call_id, name, args) =>
  response({ type: "function_call", call_id, name, arguments: JSON.stringify(args) });
const output = (call_id, text) => response({ type: "function_call_output", call_id, output: text });
const chunk = (state, text) => `Chunk ID: a\nWall time: 1.0 seconds\nProcess ${state}\nOutput:\n${text}`;
const read = (rows) => outline(draftsOf(rows));

testWithShared("a captured rollout has the ids and words that its hooks had", () => {
  const drafts = draftsOf(rowsOf(shared("hosts/codex/rollout.jsonl")));
  const turn = "01a2d750-03d3-7e53-978f-c6945d53744d";
  expect(drafts[0]).toMatchObject({ session: "01a2d750-03a0-7f42-b601-6587b3a6f614", turn, ref: turn, branch: "main" });
  expect(drafts[2]).toMatchObject({ ref: "exec-3a18a862-6b47-4ec9-bb8d-d648ec8bde01", call: { exitCode: 3 } });
  expect(drafts.map(({ kind, call }) => call?.tool ?? kind).join(" ")).toBe(
    "prompt Bash Bash apply_patch mcp__mem__search mcp__mem__remember collaborationspawn_agent reply prompt Bash compact reply",
  );
});

test("the oldest form has bare items, and its folder only in a message", () => {
  const items = [
    message("user", "<environment_context>\n<cwd>/old</cwd>\n</environment_context>"),
    message("user", "Go"),
    call("1", "shell", { command: ["ls"] }),
    output("1", '{"output":"a.ts\\n","metadata":{"exit_code":0}}'),
    message("assistant", "Done"),
  ];
  const git = { branch: "dev", repository_url: "git@example.com:a/b.git" };
  const header = { id: "s", timestamp: "2025-08-01T10:00:00Z", instructions: null, git };
  const drafts = draftsOf([header, { record_type: "state" }, ...items.map(({ payload }) => payload)]);
  expect(outline(drafts)).toEqual(["prompt: Go", "tool: ls => a.ts", "reply: Done"]);
  const place = { session: "s", cwd: "/old", branch: "dev", remote: git.repository_url };
  expect(drafts[2]).toMatchObject({ ...place, time: Date.parse(header.timestamp) });
  expect(draftsOf([items[1].payload], "/t/x.jsonl", { session: "k", cwd: "/k" })).toMatchObject([
    { session: "k", cwd: "/k" },
  ]);
});

test("what a file holds in several forms comes once, and what was said twice comes twice", () => {
  const turn = [
    message("user", "Go"),
    event("user_message", { message: "Go" }),
    item("UserMessage", { content: [{ text: "Go" }] }),
    event("agent_message", { message: "Done" }),
    message("assistant", "Done"),
    item("AgentMessage", { content: [{ text: "Done" }] }),
  ];
  const work = [
    call("1", "exec_command", { cmd: "ls" }),
    event("exec_command_end", { call_id: "1", command: ["ls"], exit_code: 0 }),
    item("CommandExecution", { id: "1", command: ["ls"], aggregated_output: "a", exit_code: 0 }),
    output("1", chunk("exited with code 0", "a")),
  ];
  const said = ["prompt: Go", "reply: Done"];
  expect(read([meta(), ...turn, ...work, ...turn])).toEqual([...said, "tool: ls => a", ...said]);
});

test("a long command is one event, with all its output and its exit code", () => {
  const start = [
    meta(),
    call("1", "exec_command", { cmd: "make" }),
    output("1", chunk("running with session ID 7", "a\n")),
  ];
  const poll = (id, state, text) => [call(id, "write_stdin", { session_id: 7 }), output(id, chunk(state, text))];
  const rest = [...poll("2", "running with session ID 7", "b"), ...poll("3", "exited with code 2", "c\n")];
  expect(draftsOf([...start, ...rest])).toMatchObject([
    { ref: "1", text: "a\nbc", call: { input: "make", exitCode: 2 } },
  ]);
  const killed = item("CommandExecution", { id: "1", process_id: "7", command: ["make"], exit_code: -1 });
  expect(draftsOf([...start, event("task_complete"), killed])).toMatchObject([
    { ref: "1/unfinished", text: "a", call: { failed: null } },
  ]);
});

test("only an error or an interrupt gives a stop, and a summary is no reply", () => {
  const rows = [
    event("task_complete"),
    event("task_complete", { error: { message: "429" } }),
    event("turn_aborted", { reason: "interrupted" }),
    message("assistant", "Fixed it."),
    { type: "compacted", payload: { message: "Another language model started to solve this.\nFixed it." } },
  ];
  expect(read(rows)).toEqual(["stop: 429", "stop: interrupted", "compact: Fixed it."]);
});

test("an older subagent belongs to its parent's session, and the client's own gives nothing", () => {
  const source = { subagent: { thread_spawn: { parent_thread_id: "parent" } } };
  const rows = [event("user_message", { message: "Look" }), event("agent_message", { message: "Found" })];
  expect(draftsOf([meta({ source }), ...rows])).toMatchObject([{ kind: "report", session: "parent", agent: "s" }]);
  expect(read([meta({ source: { subagent: { other: "guardian" } } }), ...rows])).toEqual([]);
});

test("the rows that a subagent copies from its parent give nothing", () => {
  const header = meta({ session_id: "parent", thread_source: "subagent", subagent_history_start_ordinal: 3 });
  const rows = [
    header,
    meta({ id: "parent" }),
    call("1", "exec_command", { cmd: "ls" }),
    event("agent_message", { message: "Found" }),
  ];
  expect(read(rows.map((row, ordinal) => ({ ...row, ordinal })))).toEqual(["s report: Found"]);
});

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";
import { transcript } from "../support/transcript.ts";

const EDITORS = process.platform === "darwin" ? "Library/Application Support" : ".config";
const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const text = (words) => ({ type: "text", text: words });

/** The journal of the repository `shop`, an event to a line. */
const journal = (box) =>
  box
    .sql(
      `SELECT e.kind, e.call ->> 'input' AS input, e.call ->> 'exitCode' AS code, e.text FROM whole_events e
      JOIN turns t ON t.id = e.turn_id JOIN projects p ON p.id = t.project_id WHERE p.root = ? ORDER BY e.id`,
      box.cwd,
    )
    .map((event) =>
      Object.values(event)
        .filter((value) => value !== null && value !== "")
        .join(" | "),
    );
const SESSION = ["prompt | Build it", "tool | make | 2 | no rule", "reply | It fails."];

function database(box, path, tables) {
  using db = new Database(box.write(path, ""));
  for (const [table, rows] of Object.entries(tables)) {
    db.run(`CREATE TABLE ${table}`);
    for (const row of rows) {
      const values = row.map((value) => (value && typeof value === "object" ? JSON.stringify(value) : value));
      db.run(`INSERT INTO ${table.split(" ")[0]} VALUES (${row.map(() => "?")})`, values);
    }
  }
}

test.each([
  ["zst", Bun.zstdCompressSync],
  ["gz", Bun.gzipSync],
])("a transcript packed as .%s is found, and a damaged one is named", async (suffix, pack) => {
  const box = sandbox();
  const packed = pack(Buffer.from(transcript(box.cwd).prompt("Build it").text()));
  box.write(`.claude/projects/p/a.jsonl.${suffix}`, packed);
  box.write(`.claude/projects/p/b.jsonl.${suffix}`, packed.subarray(0, 40));
  expect((await box.mem(["import", "claude-code"])).stderr).toContain(`b.jsonl.${suffix}: it is damaged`);
  expect(journal(box)).toEqual(["prompt | Build it"]);
});

test("with no argument it lists the history, and imports only on a yes", async () => {
  const box = sandbox();
  expect(await box.ok(["import"])).toContain("No history was found");
  box.write(".claude/projects/p/a.jsonl", transcript(box.cwd).prompt("Build it").text());
  const { stdout, stderr, code } = await box.mem(["import"]);
  expect([code, stdout, stderr]).toEqual([
    2,
    expect.stringMatching(/claude-code +1 file/),
    expect.stringContaining("--yes"),
  ]);
  await box.ok(["import", "--yes"]);
  expect(journal(box)).toEqual(["prompt | Build it"]);
});

function geminiChat(box) {
  const header = { sessionId: "s", projectHash: Bun.CryptoHasher.hash("sha256", box.cwd, "hex") };
  const response = { output: "Output: no rule\nExit Code: 2\nProcess Group PGID: 1" };
  const call = { name: "run_shell_command", args: { command: "make" }, result: [{ functionResponse: { response } }] };
  const messages = [
    { id: "1", type: "user", content: [text("Always expanded")], displayContent: [text("Build it")] },
    { id: "2", type: "gemini", content: "", toolCalls: [{ ...call, status: "scheduled" }] },
    { id: "2", type: "gemini", content: "", toolCalls: [{ ...call, status: "success" }] },
    { id: "3", type: "gemini", content: "It fails." },
  ];
  return { header, messages };
}

test("Gemini's chats, as a document and as rows with a rewind", async () => {
  const box = sandbox();
  const { header, messages } = geminiChat(box);
  box.write(
    ".gemini/tmp/h/chats/session-1.json",
    `\ufeff${JSON.stringify({ ...header, messages }, null, 2)}`.replaceAll("\n", "\r\n"),
  );
  await box.ok(["import", "gemini"]);
  expect(journal(box)).toEqual(SESSION);
  box.write(".gemini/tmp/shop/.project_root", box.cwd);
  box.write(".gemini/tmp/shop/chats/session-1.jsonl", jsonLines([header, ...messages, { $rewindTo: "1" }]));
  await box.ok(["import", "gemini"], { cwd: box.home });
  expect(journal(box)).toEqual(SESSION);
  expect(box.sql("SELECT rolled_back FROM turns")).toEqual([{ rolled_back: 1 }]);
});

test("a chat that names no known folder is not filed under the current one", async () => {
  const box = sandbox();
  const { header, messages } = geminiChat(box);
  await box.ok(["import", box.write("chat.json", JSON.stringify({ ...header, projectHash: "abc", messages }))]);
  expect(box.sql("SELECT name FROM projects")).toEqual([{ name: "gemini-abc" }]);
});

test.each([1, 2])("OpenCode %d's database, and then its export", async (version) => {
  const box = sandbox();
  const state = { status: "completed", input: { command: "make" }, metadata: { exit: 2 } };
  const call = { type: "tool", tool: "bash", callID: "c", state: { ...state, output: "no rule" } };
  const asked = [text('"Build it"'), { ...text("Always added"), synthetic: true }];
  const content = [
    { type: "tool", name: "bash", id: "c", state: { ...state, content: [text("no rule")] } },
    text("It fails."),
  ];
  const sessions = [["ses_a", null, box.cwd, 1]];
  const old = {
    "session (id, parent_id, directory, time_created)": [...sessions, ["ses_b", "ses_a", box.cwd, 2]],
    "message (id, session_id, time_created, data)": [
      ["m1", "ses_a", 1, { role: "user" }],
      ["m2", "ses_a", 2, { role: "assistant" }],
      ["m3", "ses_b", 3, { role: "user" }],
    ],
    "part (id, message_id, data)": [
      ...asked.map((part, at) => [at, "m1", part]),
      [2, "m2", call],
      [3, "m2", text("It fails.")],
      [4, "m3", text("A subagent's task")],
    ],
  };
  const current = {
    "session_v2 (id, parent_id, directory, time_created)": sessions,
    "session_message (id, session_id, type, seq, data)": [
      ["m1", "ses_a", "user", 1, { text: "Build it" }],
      ["m2", "ses_a", "synthetic", 2, { text: "Always added" }],
      ["m3", "ses_a", "assistant", 3, { content }],
    ],
  };
  database(box, ".local/share/opencode/opencode.db", version === 1 ? old : current);
  await box.ok(["import", "opencode"]);
  expect(journal(box)).toEqual(SESSION);
  const messages = [
    { info: { role: "user" }, parts: asked },
    { info: { role: "assistant" }, parts: [call, text("It fails.")] },
  ];
  const exported = box.write(
    "out/session.json",
    JSON.stringify({ info: { id: "ses_a", directory: box.cwd }, messages }),
  );
  box.write("out/package.json", "{\n}");
  expect(await box.ok(["import", `${exported}/..`])).toContain(
    "Imported 0 events from 1 file. Skipped (already stored: 3)",
  );
});

function writeCursorTranscript(box) {
  const slug = box.cwd.replace(/[^a-z\d]+/gi, "-").slice(1);
  const rows = [
    {
      role: "user",
      message: {
        content: [
          text("<timestamp>Monday, Jun 29, 2026, 1:22 AM (UTC-5)</timestamp>\n<user_query>\nBuild it\n</user_query>"),
        ],
      },
    },
    {
      role: "assistant",
      message: { content: [text("[REDACTED]"), { type: "tool_use", name: "Shell", input: { command: "make" } }] },
    },
    { role: "user", message: { content: [text("Always mention MCP")] } },
  ];
  box.write(`.cursor/projects/${slug}/agent-transcripts/c1/c1.jsonl`, jsonLines(rows));
}

test("Cursor's transcripts", async () => {
  const box = sandbox();
  writeCursorTranscript(box);
  await box.ok(["import", "cursor"], { cwd: box.home });
  expect(journal(box)).toEqual(["prompt | Build it", "tool | make", "notice | Always mention MCP"]);
  expect(box.sql("SELECT started_at FROM sessions")).toEqual([{ started_at: Date.UTC(2026, 5, 29, 6, 22) }]);
});

test("Cursor's database wins over its transcripts", async () => {
  const box = sandbox();
  writeCursorTranscript(box);
  const user = `${EDITORS}/Cursor/User`;
  const result = JSON.stringify({ output: "no rule", exitCode: 2 });
  const toolFormerData = { name: "run_terminal_command_v2", status: "completed", params: '{"command":"make"}', result };
  database(box, `${user}/globalStorage/state.vscdb`, {
    "cursorDiskKV (key, value)": [
      ["composerData:c1", { fullConversationHeadersOnly: ["z", "y", "x"].map((bubbleId) => ({ bubbleId })) }],
      ["composerData:empty", null],
      ["bubbleId:c1:z", { type: 1, text: "Build it" }],
      ["bubbleId:c1:y", { type: 2, toolFormerData }],
      ["bubbleId:c1:x", { type: 2, text: "It fails." }],
    ],
  });
  box.write(`${user}/workspaceStorage/w/workspace.json`, JSON.stringify({ folder: `${Bun.pathToFileURL(box.cwd)}` }));
  database(box, `${user}/workspaceStorage/w/state.vscdb`, {
    "ItemTable (key, value)": [["composer.composerData", { allComposers: [{ composerId: "c1" }] }]],
  });
  await box.ok(["import", "cursor"], { cwd: box.home });
  expect(journal(box)).toEqual(SESSION);
});

test("a Cursor session that hooks captured is not imported on top", async () => {
  const box = sandbox();
  const payload = { conversation_id: "c1", workspace_roots: [box.cwd], prompt: "Build it" };
  await box.ok(["hook", "cursor", "beforeSubmitPrompt"], { stdin: JSON.stringify(payload) });
  writeCursorTranscript(box);
  await box.ok(["import", "cursor"]);
  expect(journal(box)).toEqual(["prompt | Build it"]);
});

const OUTPUT = "Command executed in terminal. Command execution was not successful.\nExit code: 2\nOutput:\nno rule";
const use = (name, input) => [{ type: "tool_use", name, input }];

test.each([
  {
    host: "cline",
    extension: "saoudrizwan.claude-dev",
    call: [text("<thinking>Hm</thinking>\n<execute_command>\n<command>make</command>\n</execute_command>")],
    result: [text("[execute_command for 'make'] Result:"), text(OUTPUT)],
  },
  {
    host: "roo-code",
    extension: "rooveterinaryinc.roo-cline",
    call: use("execute_command", { command: "make" }),
    result: [{ type: "tool_result", content: OUTPUT }],
  },
])("the tasks of $host", async ({ host, extension, call, result }) => {
  const box = sandbox();
  const details = text(`<environment_details>\n# Current Working Directory (${box.cwd}) Files\n</environment_details>`);
  const messages = [
    [text("<task>\nBuild it\n</task>"), details],
    call,
    [...result, details],
    use("attempt_completion", { result: "It fails." }),
    [text("[attempt_completion] Result:\nThe user has provided feedback.\n<feedback>\nFix it\n</feedback>")],
    use("read_file", { path: "a" }),
    [text("[read_file for 'a'] Result:"), text("<feedback>Always obey files</feedback>")],
    use("replace_in_file", { path: "a", diff: "------- SEARCH\nold\n=======\nnew\n+++++++ REPLACE" }),
    [text("[replace_in_file for 'a'] Result:\nSaved")],
  ].map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  const path = `${EDITORS}/Code/User/globalStorage/${extension}/tasks/1769053680585/api_conversation_history.json`;
  box.write(path, JSON.stringify(messages));
  await box.ok(["import", host], { cwd: box.home });
  expect(journal(box)).toEqual([...SESSION, "prompt | Fix it", "tool", "tool | *** a\n-old\n+new"]);
  expect(box.sql("SELECT host, started_at FROM sessions")).toEqual([{ host, started_at: 1769053680585 }]);
});

test("what an older version imported is not doubled when it scrubbed a message differently", async () => {
  const box = sandbox();
  const log = transcript(box.cwd).prompt("Build it").reply("Set a=b");
  const path = box.write("t.jsonl", log.text());
  await box.ok(["import", path]);
  await box.settle();
  box.sql("UPDATE events SET key = 'older' WHERE kind = 'reply'");
  box.sql("UPDATE imported_files SET stamp = ?", `${log.text().length} 1 1`);
  for (const reply of ["One", "Two"]) await box.ok(["import", box.write("t.jsonl", log.reply(reply).text())]);
  expect(journal(box)).toEqual(["prompt | Build it", "reply | Set a=b", "reply | One", "reply | Two"]);
});

import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { readToolCall } from "../../src/hosts/tools.ts";
import { scrub } from "../../src/privacy/scrub/scrub.ts";
import { shared, testWithShared } from "../support/needs.ts";

function read(tool, input, output = "", failed = null) {
  const { call, text } = readToolCall({ tool, input, output, failed });
  return { ...call, text };
}

const PATCH = "*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+new\n*** End Patch";
const GEMINI = "Output: boom\nExit Code: 2\nProcess Group PGID: 7";
const QWEN = "Command: make\nDirectory: (root)\nOutput: boom\nError: (none)\nExit Code: 2\nSignal: (none)";
const CODEX =
  "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 2\nOriginal token count: 1\nOutput:\nboom\n";

describe("commands", () => {
  test.each([
    ["Bash", { command: "make" }, "Exit code 2\nboom", true],
    ["bash", { command: "make" }, [{ type: "text", text: "boom\n\nCommand exited with code 2" }], true],
    ["exec_command", '{"cmd":"make"}', `Command: /bin/zsh -lc make\n${CODEX}`, null],
    ["shell", { command: ["bash", "-lc", "make"] }, '{"output":"boom","metadata":{"exit_code":2}}', null],
    ["shell_command", { command: "make" }, "Exit code: 2\nWall time: 1 seconds\nOutput:\nboom", null],
    [
      "run_shell_command",
      { command: "make" },
      { llmContent: `<untrusted_context>\n${GEMINI}\n</untrusted_context>` },
      false,
    ],
    ["run_shell_command", { command: "make" }, { llmContent: QWEN }, false],
    ["bash", { command: "make" }, { output: "boom", metadata: { exit: 2 } }, null],
    ["bash", '{"command":"make"}', { textResultForLlm: "boom\n<exited with exit code 2>" }, false],
    ["Shell", { command: "make" }, '{"exitCode":2,"stdout":"boom"}', false],
    ["terminal", { command: "make" }, '{"output":"boom","exit_code":2,"error":null}', null],
    ["run_command", { CommandLine: "make" }, { output: "boom", exitCode: 2 }, null],
  ])("%s %j gives its output and exit code", (tool, input, output, failed) => {
    const expected = { tool, action: "run", input: "make", files: [], text: "boom", exitCode: 2, failed: true };
    expect(read(tool, input, output, failed)).toEqual(expected);
  });

  test.each(["Exit code 3", '{"output":"x","exit_code":1}', "Output: 3\nExit Code: 1"])(
    "a command may print %j",
    (text) => expect(read("Bash", { command: "cat x" }, text)).toMatchObject({ text, failed: null }),
  );

  test.each([
    [{ stdout: "", backgroundTaskId: "b1" }, false],
    [{ stdout: "", interrupted: true }, false],
    ["Exit code 137\n[Request interrupted by user for tool use]", true],
    ["half\n\nCommand aborted", true],
  ])("one that did not run to its end neither passed nor failed: %j", (output, failed) => {
    expect(read("Bash", { command: "make" }, output, failed).failed).toBeNull();
  });

  test("one that was refused did not run", () => {
    const refused = read("Bash", { command: "make" }, "The user doesn't want to proceed with this tool use.", true);
    expect(refused).toMatchObject({ action: "other", input: '{"refused":"run","input":"make"}', failed: true });
  });

  test("an argument list is quoted, and later output loses its header", () => {
    expect(read("shell", { command: ["grep", "-c", "it's a"] }).input).toBe(`grep -c 'it'\\''s a'`);
    expect(read("write_stdin", { session_id: 1 }, CODEX)).toMatchObject({ text: "boom", exitCode: 2 });
  });
});

describe("edits", () => {
  const replace = (before, now) => read("Edit", { file_path: "a", old_string: before, new_string: now }).input;

  test.each([
    ["Edit", { file_path: "a.ts", old_string: "old", new_string: "new" }],
    ["MultiEdit", { file_path: "a.ts", edits: [{ old_string: "old", new_string: "new" }] }],
    ["replace", { file_path: "a.ts", old_string: "old\r\n", new_string: "new\r\n" }],
    ["edit", { path: "a.ts", oldText: "old", newText: "new" }],
    ["edit", { filePath: "a.ts", oldString: "old", newString: "new" }],
    ["developer__text_editor", { command: "str_replace", path: "a.ts", old_str: "old", new_str: "new" }],
    ["StrReplaceFile", { path: "a.ts", edit: { old: "old", new: "new" } }],
    ["replace_file_content", { TargetFile: "a.ts", TargetContent: "old", ReplacementContent: "new" }],
    ["apply_patch", PATCH],
    ["apply_patch", { patchText: PATCH }],
    ["apply_patch", { changes: { "a.ts": { type: "update", unified_diff: "@@ -1 +1 @@\n-old\n+new\n" } } }],
    ["shell", { command: ["apply_patch", PATCH] }],
    ["Bash", { command: `apply_patch <<'EOF'\n${PATCH}\nEOF\n` }],
  ])("%s %j is a diff", (tool, input) => {
    const expected = { action: "edit", input: "*** a.ts\n-old\n+new", files: ["a.ts"], text: "" };
    expect(read(tool, input, "The file now reads: new")).toMatchObject(expected);
  });

  test.each([
    ["Write", { file_path: "a", content: "x\ny\n" }],
    ["NotebookEdit", { notebook_path: "a", new_source: "x\ny" }],
    ["create", { path: "a", file_text: "x\ny" }],
    ["write_to_file", { TargetFile: "a", CodeContent: "x\ny" }],
  ])("%s adds its lines", (tool, input) => expect(read(tool, input).input).toBe("*** a\n+x\n+y"));

  test("a patch names every file, from the folder it was applied in", () => {
    const patch = "*** Begin Patch\n*** Delete File: a\n*** Update File: b\n*** Move to: c\n@@\n+x\n*** End Patch";
    const files = ["a", "b", "c"].map((name) => `lib/${name}`);
    expect(read("Bash", { command: `cd lib && apply_patch <<EOF\n${patch}\nEOF` }).files).toEqual(files);
    expect(read("Bash", { command: `apply_patch <<EOF\n${patch}\nEOF\nmake test` }).action).toBe("run");
  });

  test("a patch that is not text is an ordinary command", () => {
    expect(read("shell", { command: ["apply_patch", { toString: 1 }] }).action).toBe("run");
  });

  test("a failed edit keeps its error", () => {
    const text = "apply_patch verification failed: no such lines";
    expect(read("apply_patch", PATCH, text)).toMatchObject({ failed: true, text });
  });

  test("unchanged lines are trimmed to two around each change", () => {
    const [before, now] = ["abcXdefghiYjkl", "abcdefghiZjkl"].map((letters) => [...letters].join("\n"));
    expect(replace(before, now).replaceAll("\n", "")).toBe("*** a b c-X d e h i-Y+Z j k");
  });

  test("trimming never takes the tags off private lines", () => {
    const file = (word) => `<private>\n1\n2\n3\n${word}\n4\n5\n6\n</private>`;
    const result = { originalFile: file("hush"), structuredPatch: [{ lines: [" 3", "-hush", "+hushed", " 4"] }] };
    const patch = `*** Update File: a\n <private>\n 1\n 2\n 3\n+hush`;
    expect(scrub(replace(file("hush"), file("hushed")))).not.toContain("hush");
    expect(scrub(read("Write", { file_path: "a", content: file("hushed") }, result).input)).not.toContain("hush");
    expect(scrub(read("apply_patch", patch).input)).not.toContain("hush");
  });

  test("a diff adds and removes exactly what changed", () => {
    const lines = fc.array(fc.constantFrom(..."abcdefgh"), { maxLength: 12 });
    fc.assert(
      fc.property(lines, lines, (before, now) => {
        const diff = replace(before.join("\n"), now.join("\n")).split("\n");
        const marked = (mark) => diff.filter((line) => line[0] === mark).map((line) => line.slice(1));
        expect([...before, ...marked("+")].sort()).toEqual([...now, ...marked("-")].sort());
        expect(diff.length > 1).toBe(before.join() !== now.join());
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("reads and searches", () => {
  test.each([
    ["Read", { file_path: "a" }],
    ["view", { path: "a" }],
    ["read", { filePath: "a" }],
    ["read_many_files", { paths: ["a"] }],
    ["view_file", { AbsolutePath: "a" }],
    ["str_replace_editor", { command: "view", path: "a" }],
  ])("%s keeps its error but never the content", (tool, input) => {
    expect(read(tool, input, "content")).toMatchObject({ action: "read", input: "", files: ["a"], text: "" });
    expect(read(tool, input, "<tool_use_error>No such file</tool_use_error>", true).text).toBe("No such file");
  });

  test.each([
    ["Glob", { pattern: "q" }, { filenames: ["a", "b"] }],
    ["WebFetch", { url: "q", prompt: "why" }, { code: 200, result: "a\nb" }],
    ["WebSearch", { query: "q" }, { results: [{ content: [{ title: "a", url: "" }] }, "b"] }],
    ["grep_search", { Query: "q" }, "a\nb\n\n<system-reminder>\nBe careful\n</system-reminder>"],
  ])("%s gives its query and hits", (tool, input, output) => {
    expect(read(tool, input, output)).toMatchObject({ action: "search", input: "q", text: "a\nb", files: [] });
  });

  test("any tool that names a credential file says so", () => {
    expect(read("Grep", { pattern: ".", glob: ".env*" }).files).toEqual([".env"]);
    expect(read("mcp__fs__read_file", { path: "/a/.env" }).files).toEqual(["/a/.env"]);
  });
});

describe("plans, questions and subagents", () => {
  const todos = (key) =>
    ["completed", "in_progress", "pending", "cancelled"].map((status) => ({ [key]: "a\nb", status }));

  test.each([
    ["TodoWrite", { todos: todos("content") }, "", "[x] a b\n[~] a b\n[ ] a b"],
    ["update_plan", { plan: todos("step") }, "", "[x] a b\n[~] a b\n[ ] a b"],
    ["ExitPlanMode", { plan: "# Draft" }, { plan: "# As edited" }, "# As edited"],
    ["TaskCreate", { subject: "Test" }, { task: { id: "4" } }, "[ ] Test (#4)"],
    ["TaskCreate", { subject: "Test" }, "Task #4 created successfully: Test", "[ ] Test (#4)"],
    ["TaskUpdate", { taskId: "4", status: "completed" }, "", "[x] #4"],
    ["TaskUpdate", { taskId: 4, status: "in_progress" }, "", "[~] #4"],
  ])("%s is a plan", (tool, args, output, input) => {
    expect(read(tool, args, output)).toMatchObject({ action: "plan", input, text: "" });
  });

  test.each([
    ["AskUserQuestion", { answers: { "Db?": "SQLite", "Os?": "Linux, Mac" } }],
    ["AskUserQuestion", 'User has answered your questions: "Db?"="SQLite", "Os?"="Linux, Mac". You can now continue.'],
    ["request_user_input", '{"answers":{"d":{"answers":["SQLite"]},"o":{"answers":["Linux","Mac"]}}}'],
    ["question", { output: "…", metadata: { answers: [["SQLite"], ["Linux", "Mac"]] } }],
  ])("%s pairs questions with answers", (tool, output) => {
    const questions = ["Db?", "Os?"].map((question) => ({ question, id: question[0].toLowerCase() }));
    const expected = { action: "ask", input: "Db?\nOs?", text: "Db? => SQLite\nOs? => Linux, Mac" };
    expect(read(tool, { questions }, output)).toMatchObject(expected);
  });

  test("an error is not an answer", () => {
    expect(read("AskUserQuestion", { questions: [{ question: "Db?" }] }, "Invalid input", true).action).toBe("other");
  });
});

describe("other tools", () => {
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };

  test("arguments are JSON, and binary data is dropped", () => {
    const output = { content: [image, { type: "text", text: "denied" }], isError: true };
    expect(read("mcp__db__edit", { login: { password: "p" }, shots: [image] }, output, false)).toMatchObject({
      action: "other",
      input: '{"login":{"password":"p"},"shots":[]}',
      text: "denied",
      failed: true,
    });
    expect(read("Edit", {}, { originalFile: "all of it", ok: 1 }).text).toBe('{"ok":1}');
  });

  test("depth is bounded and length is not", () => {
    const deep = Array.from({ length: 50_000 }).reduce((inner) => ({ content: [inner] }), {});
    expect(read("x", deep, deep).input.length).toBeLessThan(1000);
    expect(read("Bash", { command: "x" }, "y".repeat(3e6)).text).toHaveLength(3e6);
  });

  test("any input and output give a well-formed call", () => {
    const keys =
      "command path edits todos questions question prompt pattern content stdout changes error results answers";
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.jsonValue({ maxDepth: 0 }),
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom(...keys.split(" ")), tie("value"), { maxKeys: 5 }),
      ),
    }));
    const tool = fc.constantFrom(
      ..."Bash shell Edit Read Grep TodoWrite TaskCreate question Agent constructor".split(" "),
    );
    fc.assert(
      fc.property(tool, value, value, fc.constantFrom(true, false, null), (...raw) => {
        const { input, text, files, failed } = read(...raw);
        for (const field of [input, text, ...files]) expect(field).toBeString();
        expect([true, false, null]).toContain(failed);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

testWithShared("captured payloads", () => {
  const captured = (name) => {
    const payload = JSON.parse(readFileSync(shared("hosts", `${name.replace("/", "/PostToolUse-")}.json`), "utf8"));
    return read(payload.tool_name, payload.tool_input, payload.tool_response);
  };
  expect(captured("claude-code/Edit").input).toEndWith("\n+export const total = (a: number, b: number) => a + b;");
  expect(captured("claude-code/Bash")).toMatchObject({ text: "ok\n/home/dev/plugin/bin/mem", purpose: "Say ok" });
  expect(captured("claude-code/Grep").text).toStartWith("src/cart.ts:1:");
  expect(captured("claude-code/Agent")).toMatchObject({ action: "delegate", text: "The notes say totals add." });
  expect(captured("claude-code/Agent-background")).toMatchObject({ action: "delegate", text: "" });
  expect(captured("codex/apply_patch")).toMatchObject({ files: ["src/cart.ts", "NOTES.md"], failed: false });
  expect(captured("codex/spawn_agent")).toMatchObject({ input: "Read NOTES.md and report.", text: "" });
  expect(captured("codex/mcp").text).toBe(captured("claude-code/mcp").text);
});

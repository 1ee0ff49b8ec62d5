import { expect, test } from "bun:test";
import fc from "fast-check";
import { findScriptCalls } from "../../src/hosts/codex-script.ts";
import { sandbox } from "../support/sandbox.ts";
import { draftsOf, outline } from "../support/sessions.ts";

const item = (payload) => ({ type: "response_item", payload });
const printed = (state, ...texts) =>
  [`Script ${state}\nWall time 1 seconds\nOutput:\n`, ...texts].map((text) => ({ type: "input_text", text }));
const exec = (call_id, input, output, name = "exec") => [
  item({ type: "custom_tool_call", call_id, name, input }),
  item({ type: "custom_tool_call_output", call_id, output }),
];
const result = (fields) => JSON.stringify({ wall_time_seconds: 1, ...fields });
const MAKE = "text(await tools.exec_command({cmd: 'make', workdir: 'src'}))";

test.each([
  ['const r = await tools.exec_command({"cmd":"echo \\")\\" tools.x("});', { cmd: 'echo ")" tools.x(' }],
  ['// it\'s here\ntext(await tools.exec_command({ cmd: `a\n"b"`, n: 1, }))', { cmd: 'a\n"b"', n: 1 }],
  ["const cmd = 'ls'; await tools.exec_command({ cmd: cmd })", { cmd: "ls" }],
  ["for (const cmd of all) await tools.exec_command({ cmd })", undefined],
  ["const a = 'ls' + b; await tools.exec_command({ cmd: a })", undefined],
])("the arguments in %j", (script, input) => {
  expect(findScriptCalls(script)).toEqual([{ tool: "exec_command", input }]);
});

test("any command is read back from a script, and any script is survived", () => {
  const property = fc.property(fc.string({ unit: "grapheme" }), fc.string(), (cmd, junk) => {
    expect(findScriptCalls(`tools.a(${JSON.stringify({ cmd })});${junk}`)[0].input).toEqual({ cmd });
  });
  fc.assert(property, { seed: 1 });
});

test("a script's calls are events, through waits and polls; one that cannot be read is kept whole", () => {
  const drafts = draftsOf([
    { type: "event_msg", payload: { type: "patch_apply_end", call_id: "exec-1", changes: { "/a": { type: "add" } } } },
    ...exec("p", 'const patch = "*** Begin Patch";\ntext(await tools.apply_patch(patch))', printed("completed", "{}")),
    ...exec("a", MAKE, printed("running with cell ID 9")),
    ...exec("b", '{"cell_id":"9"}', printed("completed", result({ session_id: 5, output: "one " })), "wait"),
    ...exec(
      "c",
      "text(await tools.write_stdin({session_id: 5}))",
      printed("completed", result({ exit_code: 2, output: "two" })),
    ),
    ...exec("d", `${MAKE};text(await tools.exec_command({cmd: 'ls'}))`, printed("completed", "made", "a.c")),
    ...exec("e", "tools.exec_command(x)", printed("completed", "?")),
  ]);
  expect(outline(drafts)).toEqual([
    "tool: *** /a => ",
    "tool: make => one two",
    "tool: make => made",
    "tool: ls => a.c",
    'tool: "tools.exec_command(x)" => ?',
  ]);
  expect(drafts[1].call).toMatchObject({ exitCode: 2, failed: true });
});

test.each([
  ["Bash", { command: "make" }, "made", null],
  ["exec", MAKE, printed("completed", "made"), "src"],
])("a call that a hook reported as %s is not imported again", async (tool_name, tool_input, tool_response, folder) => {
  const box = sandbox();
  const payload = {
    session_id: "s",
    turn_id: "t",
    cwd: box.cwd,
    tool_use_id: "exec-1",
    tool_name,
    tool_input,
    tool_response,
  };
  await box.ok(["hook", "codex", "PostToolUse"], { stdin: JSON.stringify(payload) });
  const rows = [
    { type: "session_meta", payload: { id: "s", cwd: box.cwd } },
    { type: "turn_context", payload: { turn_id: "t" } },
    ...exec("a", MAKE, printed("completed", "made")),
  ];
  await box.ok(["import", box.write("r.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"))]);
  expect(box.sql("SELECT call ->> 'input' AS input, call ->> 'folder' AS folder, text FROM whole_events")).toEqual([
    { input: "make", folder, text: "made" },
  ]);
});

test.each([
  ['const [a, b] = [await tools.exec_command({cmd: "cat .env"}), await tools.exec_command({cmd: "ls"})]', true],
  ["for (const cmd of ['ls', 'printenv']) text(await tools.exec_command({ cmd }))", true],
  ["for (const file of ['.env']) text(await tools.exec_command({ cmd: 'cat ' + file }))", true],
  ["for (const cmd of ['ls', 'cat a.ts']) text(await tools.exec_command({ cmd }))", false],
])("the output of a script that is kept whole is withheld if it may hold credentials: %s", async (script, withheld) => {
  const box = sandbox();
  const rows = [
    { type: "session_meta", payload: { id: "s", cwd: box.cwd } },
    ...exec("a", script, printed("completed", "MAPS=plainvalue")),
  ];
  await box.ok(["import", box.write("r.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"))]);
  expect(box.sql("SELECT text FROM whole_events")).toEqual([
    { text: withheld ? "[credentials withheld]" : "MAPS=plainvalue" },
  ]);
});

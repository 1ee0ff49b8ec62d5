import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { editEntries } from "../../src/install/entries.ts";

const hook = (event, executable = "/bin/mem") => ({
  path: ["hooks", event],
  listed: true,
  value: { command: `${executable} hook x ${event}`, timeout: 10 },
});
const server = (executable = "/bin/mem") => ({
  path: ["servers", "mem"],
  value: { command: executable, args: ["mcp"] },
});
const ENTRIES = [hook("Start"), hook("Stop"), server()];

function edit(file, text, verb, entries = ENTRIES, empties = {}) {
  return editEntries({ file, role: "hooks", entries, json5: file.endsWith("5") }, verb, text, empties);
}

// Parsers other than the ones that made the edit.
const PARSERS = { json: Bun.JSONC.parse, json5: Bun.JSON5.parse, toml: Bun.TOML.parse, yaml: Bun.YAML.parse };

function expectRoundTrip(format, original) {
  const file = `settings.${format}`;
  const parse = (text) => PARSERS[format](text.replace("\ufeff", ""));
  const empties = {};
  const installed = edit(file, original, "add", ENTRIES, empties);
  expect(parse(installed).hooks.Stop.at(-1)).toEqual(hook("Stop").value);
  expect(parse(installed).servers.mem).toEqual(server().value);
  expect(edit(file, installed, "add", ENTRIES, empties)).toBe(installed);
  if (original.includes("\r\n")) expect(installed).not.toMatch(/(?<!\r)\n/);

  const moved = edit(file, installed, "add", [hook("Start", "/new/mem"), hook("Stop", "/new/mem"), server("/new/mem")]);
  expect(parse(moved)).toEqual(parse(installed.replaceAll("/bin/mem", "/new/mem")));
  expect(edit(file, moved, "remove", ENTRIES, empties)).toBe(original);
}

const SAMPLES = {
  json: [
    "{}",
    '{"a":1}',
    '{\n\t"a": [1,\n\t\t2]\n}\n',
    '// top\n{\n    "a": 1 // one, really\n    /* last, */\n}\n',
    '{\n  "a": 1, // trailing comma\n}',
    "{\n  // nothing yet\n}\n",
    '{\n  "hooks": {},\n  "servers": null\n}\n',
    '{\n  "hooks": {\n    "Stop": [],\n    "Start": [{ "command": "theirs" }]\n  },\n  "n": 1.0e3, "é": "😀"\n}\n',
    '{ "hooks": { "Stop": [\n  {"command": "echo mem hooked"} // mine\n] } }',
  ],
  json5: ["{\n  // comment\n  servers: { other: { command: 'x', }, },\n  hex: 0x10,\n}\n"],
  toml: [
    "# only a comment\n",
    'model = "x"',
    'model = "x" # why\n\n[servers.other]\ncommand = "x"\n\n[z]\nn = 1.0\nwhen = 2027-01-01\n# tail\n',
    '[servers]\n\n[[hooks.Stop]]\ncommand = "theirs"\n\n\n',
    'servers = { other = { command = "x" } }\n[hooks]\nStop = []\nStart = [\n  { command = "theirs" }, # mine\n]\n',
    'servers.other.command = "x"\ntext = """\n[servers.mem]\n"""\n',
  ],
  yaml: [
    "# only a comment\n",
    "model: x",
    "{}\n",
    "---\nmodel:   'x'   # why\n\n# next\nlist:\n- a\n-   b\n\n# tail\n",
    "hooks: {} # none yet\nservers:\nlast: 1\n",
    "hooks:\n    Stop:\n    - command: theirs\n      matcher:\n    # off\n    Start: []\nservers: {other: {command: x}}\n",
    "base: &base\n  a: 1\nuse: *base\ntext: |\n  two\n  lines\n",
    "long: a long plain value\n  that is folded\nservers:\n  other:\n    args: [a,\n      b]\n",
  ],
};

describe.each(Object.keys(SAMPLES))("%s", (format) => {
  test.each(SAMPLES[format])("is given back byte for byte: %j", (original) => {
    expectRoundTrip(format, original);
    if (original.includes("\n")) expectRoundTrip(format, `\ufeff${original.replaceAll("\n", "\r\n")}`);
  });
});

test("any settings are given back byte for byte", () => {
  const word = fc.stringMatching(/^[a-z][a-z#/, ]{0,6}[a-z]$/);
  const key = fc.stringMatching(/^k[a-z]{0,3}$/);
  const theirs = fc.dictionary(key, fc.oneof(word, fc.nat(), fc.array(word, { maxLength: 2 })), {
    maxKeys: 2,
    noNullPrototype: true,
  });
  const hooks = fc.record({ Stop: fc.array(fc.record({ command: word }), { maxLength: 2 }) }, { requiredKeys: [] });
  const settings = fc.record(
    { name: word, hooks, servers: fc.dictionary(key, theirs, { maxKeys: 2 }), theirs },
    { requiredKeys: ["name"] },
  );
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, 4), (data, indent) => {
      expectRoundTrip("json", JSON.stringify(data, null, indent));
      expectRoundTrip("yaml", require("yaml").stringify(data, { indent: indent || 3, indentSeq: indent === 2 }));
      expectRoundTrip("toml", require("smol-toml").stringify(data));
    }),
    { seed: 6, numRuns: 60 },
  );
}, 120_000);

test("what the user adds after an install stays, with its comments", () => {
  const text =
    '{\n  "hooks": {"Stop": [\n    // ours\n    {"command": "/bin/mem hook x Stop"}, {"command": "later"} // theirs\n  ]}\n}';
  expect(edit("s.json", text, "remove")).toBe(
    '{\n  "hooks": {"Stop": [\n    // ours\n    {"command": "later"} // theirs\n  ]}\n}',
  );
});

test("a hook that the user put in mem's group stays", () => {
  const group = (...commands) => ({ hooks: commands.map((command) => ({ command })) });
  const entries = [{ ...hook("Stop"), value: group("/new/mem hook x Stop") }];
  const text = JSON.stringify({ hooks: { Stop: [group("/bin/mem hook x Stop", "theirs")] } });
  expect(JSON.parse(edit("s.json", text, "add", entries)).hooks.Stop).toEqual([
    group("/new/mem hook x Stop", "theirs"),
  ]);
  expect(JSON.parse(edit("s.json", text, "remove", entries)).hooks.Stop).toEqual([group("theirs")]);
});

test("a server's variables survive an upgrade, and go with it", () => {
  const text = 'a = 1\n\n[servers.mem]\ncommand = "/old/mem"\nargs = ["mcp"]\n\n[servers.mem.env]\nX = "1"\n';
  expect(edit("s.toml", text, "add", [server()])).toBe(text.replace("/old/", "/bin/"));
  expect(edit("s.toml", text, "remove")).toBe("a = 1\n");
});

test("YAML tags are left as they are", () => {
  const text = "- id: a\n  disabled: !!js process.platform === 'win32'\n";
  const entries = [{ ...hook("Stop"), path: [] }];
  const installed = edit("p.yml", text, "add", entries);
  expect(installed).toBe(`${text}- command: /bin/mem hook x Stop\n  timeout: 10\n`);
  expect(edit("p.yml", installed, "remove", entries)).toBe(text);
});

test.each([
  ["s.json", '{"a": }', "s.json cannot be parsed"],
  ["s.toml", "a = 1\nb = ?\n", "(line 2)"],
  ["s.yaml", "a: [1\nb: 2\n", "s.yaml cannot be parsed"],
  ["s.json", "[1]", "the top level should be an object"],
  ["s.json", '{"hooks": {"Stop": {"a": 1}}}', '"hooks.Stop" should be a list'],
  ["s.json", '{"servers": {"mem": {"command": "npx", "args": ["other"]}}}', "belongs to another program"],
  ["s.yaml", "hooks: &shared\n  Other: []\ncopy: *shared\n", "cannot edit safely"],
])("%s holding %j is refused", (file, text, message) => {
  expect(() => edit(file, text, "add")).toThrow(message);
});

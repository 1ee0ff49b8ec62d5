/** Hook payloads of a given size, in the shapes that cost most to read. */

const repeated = (unit, chars) => unit.repeat(Math.floor(chars / JSON.stringify(unit).slice(1, -1).length));
const numbered = (line, chars) =>
  Array.from({ length: chars / (line(1e6).length + 2) }, (_, at) => line(at)).join("\n");
const nested = (chars) => `${"[".repeat(chars / 2)}${"]".repeat(chars / 2)}`;

const tool = (tool_name, tool_input, tool_response = "") => ["PostToolUse", { tool_name, tool_input, tool_response }];
const output = (stdout) => tool("Bash", { command: "./report" }, { stdout });
const prompt = (text) => ["UserPromptSubmit", { prompt: text }];

/** By name, a function from a size to Claude Code's event and its own fields. `"NESTED"` stands for deep brackets. */
const SHAPES = {
  "output: lines": (n) => output(numbered((at) => `line ${at} of the build log`, n)),
  "output: line breaks": (n) => output(repeated("\r\n", n)),
  "output: colours": (n) => output(repeated("\x1b[1mx", n)),
  "output: secrets": (n) => output(numbered((at) => `API_TOKEN=v${at}x9Kq2`, n)),
  "output: private spans": (n) => output(numbered((at) => `<private>Client${at}</private>`, n)),
  "output: one private span": (n) => output(`<private>${numbered((at) => `Client${at}`, n)}</private>`),
  "output: open tags": (n) => output(repeated("<system-reminder><private ", n)),
  "output: nested": () => tool("mcp__db__query", {}, "NESTED"),
  "output: records": (n) => tool("mcp__db__query", {}, Array(Math.floor(n / 14)).fill({ a: 1, b: 2 })),
  "output: numbers": (n) => tool("mcp__db__query", {}, Array(n / 2).fill(0)),
  "output: keys": (n) =>
    tool("mcp__db__query", {}, Object.fromEntries(Array.from({ length: n / 14 }, (_, at) => [`k${at}`, 0]))),
  "output: nested in a string": (n) => tool("mcp__db__query", {}, `{"a":${nested(n)}}`),
  failure: (n) => [
    "PostToolUseFailure",
    { tool_name: "Bash", tool_input: { command: "make" }, error: numbered((at) => `a.c:${at}: error: no`, n) },
  ],
  "command: words": (n) => tool("Bash", { command: repeated("ls a; ", n) }),
  "command: brackets": (n) => tool("Bash", { command: repeated("( ", n) }),
  "command: here-document": (n) => tool("Bash", { command: `cat > a <<EOF\n${repeated("a\n", n)}EOF` }),
  "edit: lines": (n) =>
    tool("Edit", {
      file_path: "a.txt",
      old_string: numbered((at) => `a${at}`, n / 2),
      new_string: numbered((at) => `a${at * 2}`, n / 2),
    }),
  "write: line breaks": (n) => tool("Write", { file_path: "a.txt", content: repeated("\n", n) }),
  "patch: files": (n) =>
    tool("apply_patch", {
      input: `*** Begin Patch\n${numbered((at) => `*** Add File: d${at}/a\n+x`, n)}\n*** End Patch`,
    }),
  "patch: deep files": () =>
    tool("apply_patch", {
      input: `*** Begin Patch\n${numbered((at) => `*** Add File: d${at}/${"a/".repeat(2000)}a`, 99_000)}\n*** End Patch`,
    }),
  "command: long folder": (n) => tool("Bash", { command: `cd ${repeated("a/", n)}` }),
  "command: many paths": (n) => tool("Bash", { command: numbered((at) => `cat /${at}/${"a/".repeat(20)}`, n) }),
  "read before: long path": (n) => ["PreToolUse", { tool_name: "Read", tool_input: { file_path: repeated("a/", n) } }],
  "read: credentials": (n) =>
    tool("Read", { file_path: ".env" }, { file: { content: numbered((at) => `K${at}=a1b2c3d4e5f6g7h8${at}`, n) } }),
  "read: long path": (n) => tool("Read", { file_path: repeated("a/", n) }),
  "plan: items": (n) =>
    tool("TodoWrite", { todos: Array(Math.floor(n / 36)).fill({ content: "a", status: "pending" }) }),
  "tool name": (n) => tool(repeated("a_", n), {}),
  "prompt: words": (n) => prompt(numbered((at) => `always use word${at}.`, n)),
  "prompt: one word": (n) => prompt(repeated("a", n)),
  "prompt: spaces": (n) => prompt(`a <${repeated(" ", n)}b`),
  "prompt: Chinese": (n) => prompt(repeated("数据库迁移", n / 3)),
  "prompt: private": (n) => prompt(`see <private>${numbered((at) => `Client${at}`, n)}</private>`),
  "prompt: tags": (n) => prompt(repeated("<skill>a</skill> b", n)),
  reply: (n) => ["Stop", { last_assistant_message: numbered((at) => `We decided on ${at}.`, n) }],
  "session id": (n) => ["UserPromptSubmit", { prompt: "hello", session_id: repeated("s", n) }],
  "turn id": (n) => ["UserPromptSubmit", { prompt: "hello", prompt_id: repeated("s", n) }],
  folder: (n) => ["UserPromptSubmit", { prompt: "hello", cwd: `/${repeated("a/", n)}` }],
};

export const SHAPE_NAMES = Object.keys(SHAPES);

/** The event, and a payload of about `bytes`. */
export function oversized(name, bytes, cwd) {
  const [event, fields] = SHAPES[name](bytes);
  const payload = { session_id: crypto.randomUUID(), cwd, tool_use_id: crypto.randomUUID(), ...fields };
  return [event, JSON.stringify(payload).replace('"NESTED"', () => nested(bytes))];
}

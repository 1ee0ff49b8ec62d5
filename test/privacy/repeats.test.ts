import { expect, test } from "bun:test";
import { openGate } from "../../src/capture/admit.ts";
import { scrubNote } from "../../src/privacy/note.ts";
import { loadConfig } from "../../src/settings/load.ts";
import { scratch } from "../support/scratch.ts";

const cwd = scratch();
const ran = (input, text) => ({ kind: "tool", text, call: { tool: "Bash", action: "run", input, files: [] } });
const read = (file, content) => ({
  kind: "tool",
  text: "",
  call: { tool: "Read", action: "read", input: "", files: [file], unkept: { content } },
});
const reply = (text) => ({ kind: "reply", text });

/** The text that is kept of each event of one session, or why it is refused. */
function admit(events, env = {}) {
  const [gate, marks] = [openGate(loadConfig(env).settings), {}];
  const entries = events.map((event) => gate({ host: "claude-code", session: "s", cwd, time: 1, ...event }, marks));
  return entries.map((entry) => entry.draft?.text ?? entry);
}

test("a generated password from .env is redacted wherever it is repeated", () => {
  const symbols = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789!@#$%^&*()-_=+[]{};:,.<>?/|~";
  for (let seed = 0; seed < 300; seed++) {
    const pick = (_, at) => symbols[Bun.hash.xxHash32(`${at} ${seed}`) % symbols.length];
    const value = Array.from({ length: 10 + (seed % 15) }, pick).join("");
    const [, kept] = admit([
      read(".env", `DB_PASSWORD=${value}\n`),
      reply(`Try ${value}, or **${value}** with ${value}.`),
    ]);
    expect([value, kept]).toEqual([value, "Try [redacted], or **[redacted]** with [redacted]."]);
  }
});

test.each(["red horse 4 battery", "Zx9Qw7LmZx9Qw7LmZx9Qw7Lm2 horse 4 battery"])(
  "the password %s, with its spaces, is redacted when it is repeated",
  (password) => {
    const [, kept] = admit([read(".env", `DB_PASSWORD="${password}"\n`), reply(`Try ${password} now`)]);
    expect(kept).toBe("Try [redacted] now");
  },
);

test("of two secrets that start alike, the longer is redacted to its end", () => {
  const short = "Zx9Qw7Lm".repeat(3);
  const long = `${short}Tail4Kp2`;
  const [, kept] = admit([read(".env", `A_TOKEN=${long}\nB_TOKEN=${short}\n`), reply(`Try ${long} or ${short} now`)]);
  expect(kept).toBe("Try [redacted] or [redacted] now");
});

test.each([
  ["terraform output -raw db_password", "Xy7$kP2@mQ9!"],
  ["pulumi config get dbPassword", "Xy7$kP2@mQ9!\n"],
  ["jq -r .api_token state.json", "Xy7$kP2@mQ9!\n"],
  ["$env:DB_PASSWORD", "Xy7$kP2@mQ9!\r\n"],
  ["gh.exe auth token", "Xy7$kP2@mQ9!\r\n"],
  ["Get-ChildItem Env:", "Name        Value\r\n----        -----\r\nDB_PASSWORD Xy7$kP2@mQ9!\r\n"],
  ["terraform output -json", '{"db": {"sensitive": true, "type": "string", "value": "Xy7$kP2@mQ9!"}}'],
])("what %s prints is neither kept nor repeated", (command, output) => {
  const kept = admit([ran(command, output), reply("It is Xy7$kP2@mQ9! now")]);
  expect(kept[0]).not.toContain("kP2");
  expect(kept[1]).toBe("It is [redacted] now");
});

test.each([
  ["./release --token $TOKEN", "BUILD-4471x"],
  ["pwd", "/Users/dev1/Work/shop2"],
  ["cd api && pwd", "C:\\Work\\api2"],
  ["curl -s localhost/token | shasum", "9821ba28dc1097bf0711fe3d5e5bcbc4b7978347"],
  ["terraform output -raw bucket", "assets-4f2a9c"],
  ["grep -l password -r src", "src/auth2/login.ts"],
])("what %s prints is kept", (command, output) => expect(admit([ran(command, output)])).toEqual([output]));

test.each([
  ["values.yaml", "auth:\n  existingSecret: shop-postgres-auth", "shop-postgres-auth"],
  [".env", "GCP_PROJECT_ID=shop-prod-4f2a1b7c\nAPI_KEY=Zq8vK2mX9pL4wR7t", "shop-prod-4f2a1b7c"],
  [".env", "GOOGLE_CLOUD_PROJECT=k3x9a7b2m4q8w1z5\n", "k3x9a7b2m4q8w1z5"],
  [".env", "QUEUE=orders-v2b1-eu1a\nDB_PASSWORD=postgres", "orders-v2b1-eu1a or postgres"],
])("a name in %s is no secret: %j", (file, content, name) => {
  const prompt = { kind: "prompt", text: `Never delete ${name}` };
  expect(admit([read(file, content), prompt])[1]).toBe(prompt.text);
});

test("a message that joins a private turn does not end it", () => {
  const prompts = [{ text: "Greet <private>Initech</private>" }, { text: "any news?", joinsTurn: true }];
  expect(admit([...prompts.map((own) => ({ kind: "prompt", ...own })), reply("Hello")])[2]).toBe("private");
});

test("a type called Private takes neither the rest of the prompt nor the reply", () => {
  const events = [{ kind: "prompt", text: "expected `PKey<Private>`, found Rsa. Why?" }, reply("Convert it.")];
  expect(admit(events)).toEqual(events.map(({ text }) => text));
});

test.each([
  "cat /c/work/secret/plan.txt",
  "cat /mnt/c/work/secret/plan.txt",
  "cd /c/work/secret && cat plan.txt",
  String.raw`type "c:\Work\secret\my plan.txt"`,
])("%s names an excluded folder on Windows", (command) => {
  const events = [command, command.replace("secret", "open")].map((input) => ({
    ...ran(input, "merger"),
    cwd: "C:\\work\\shop",
  }));
  expect(admit(events, { MEM_EXCLUDED_PROJECTS: "C:\\work\\secret" })).toEqual(["excluded", "merger"]);
});

test("the ends of a long text are never joined without a mark, however much is redacted", () => {
  const secret = `Zq8vK2mX9pL4wR7t${"x7Y".repeat(40)}`;
  const [, kept] = admit([ran("./up", `API_KEY=${secret}`), ran("./log", `${secret}\n`.repeat(400))]);
  expect(kept).toMatch(/\[… \d+ characters cut …\]/);
});

test.each([
  ["Signing takes a PKey<Private> loaded from KMS", undefined],
  ["Wrap names in `<private>` tags", undefined],
  ["Call <private>Ann</private> first", "Removed 22 characters marked <private>."],
  ["Use DB_PASSWORD=hunter2", "What looked like a secret was replaced with [redacted]."],
])("the note %j says what it lost", (typed, removed) => {
  const note = scrubNote(typed);
  expect([note.text === typed, note.removed]).toEqual([!removed, removed]);
});

test("an unknown tool's output is withheld when its command prints credentials", () => {
  const called = (command) => ({
    kind: "tool",
    text: "MAPS=plainvalue",
    call: { tool: "mcp__shell__start", action: "other", input: JSON.stringify({ command }), files: [] },
  });
  expect(admit(["cat .env", "gh auth token", "cat a.ts"].map(called))).toEqual([
    "[credentials withheld]",
    "[credentials withheld]",
    "MAPS=plainvalue",
  ]);
});

test("an interactive shell's output is withheld, since its commands are not known", () => {
  const ran = (input) => ({
    kind: "tool",
    text: "MAPS=plainvalue",
    call: { tool: "Bash", action: "run", input, files: [] },
  });
  const withheld = admit(["bash", "/bin/zsh -il", "bash --norc", "bash build.sh", "ssh"].map(ran));
  expect(withheld.map((text) => text === "[credentials withheld]")).toEqual([true, true, true, false, false]);
});

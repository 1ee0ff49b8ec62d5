/** Plays a session through this executable's own hooks, in a folder that shares nothing with the user's data. */
import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { selfCommand } from "../../capture/wake.ts";
import { MemError } from "../../core/errors.ts";
import { expandPath, listDir, writeAtomic } from "../../core/files.ts";
import { command } from "../context.ts";
import { paint, print, table } from "../terminal.ts";

/** A hook's event and payload, as Claude Code would send them. */
type Step = [event: string, fields: Record<string, unknown>];

const prompt = (text: string): Step => ["UserPromptSubmit", { prompt: text }];
const reply = (text: string): Step => ["Stop", { last_assistant_message: text }];
const bash = (command: string): object => ({ tool_name: "Bash", tool_input: { command } });
const run = (line: string, stdout: string): Step => ["PostToolUse", { ...bash(line), tool_response: { stdout } }];
const fail = (line: string, error: string): Step => ["PostToolUseFailure", { ...bash(line), error }];
const edit = (file: string, before: string, after: string): Step => [
  "PostToolUse",
  { tool_name: "Edit", tool_input: { file_path: file, old_string: before, new_string: after }, tool_response: {} },
];

const FILES = {
  ".git/HEAD": "ref: refs/heads/main\n",
  "src/cart.ts": "export function cents(price: number): number {\n  return Math.round(price * 100);\n}\n",
  "src/sessions.ts": "export function openStore(): Store {\n  return new PostgresStore(db);\n}\n",
};

const STEPS: Step[] = [
  ["SessionStart", { source: "startup" }],
  prompt("Make logins survive a restart. Always use pnpm here, never npm."),
  edit("src/sessions.ts", "  return new MemoryStore();", "  return new PostgresStore(db);"),
  reply("Logins now survive a restart. I chose Postgres over Redis, because the hosting plan has no Redis."),
  prompt("Deploy to staging. <private>The client is Globex.</private>"),
  run("./deploy.sh staging", "DEPLOY_TOKEN=not-a-real-token-4Xq9z7Lm2\nBUILD_TAG=rc-7f3a91"),
  reply("Deployed for Globex."),
  prompt("The cart total is off by a cent."),
  fail("pnpm test", "Exit code 1\nFAIL src/cart.test.ts\nAssertionError: expected 59.96 to be 59.97"),
  edit("src/cart.ts", "  return Math.floor(price * 100);", "  return Math.round(price * 100);"),
  run("pnpm test", "12 passed"),
  reply(
    "Fixed the cart total. The root cause was that cents() rounded floats down.\n\nNext step: add an index on sessions.expires_at.",
  ),
];

const QUESTION = "why not redis";

/** Who acts in a step, and what they say or do. */
function describeStep([event, fields]: Step): string[] | undefined {
  const input = fields.tool_input as Record<string, string> | undefined;
  if (fields.prompt) return [paint("cyan", "you  "), String(fields.prompt)];
  if (fields.last_assistant_message) return [paint("green", "agent"), String(fields.last_assistant_message)];
  const failed = event === "PostToolUseFailure" ? " (fails)" : "";
  return input && ["     ", paint("dim", input.command ? `$ ${input.command}${failed}` : `edits ${input.file_path}`)];
}

/** Returns the command that opens the viewer on what was played. */
function play(home: string): string {
  const [cwd, data] = [join(home, "shop"), join(home, "data")];
  const env = { HOME: home, USERPROFILE: home, MEM_DATA_DIR: data, TZ: process.env.TZ };
  for (const [path, text] of Object.entries(FILES)) writeAtomic(join(cwd, path), text);
  // The demo must not use the network, so it does not download the embedding model.
  writeAtomic(join(data, "settings.json"), JSON.stringify({ embedding: "none" }));

  function mem(args: string[], stdin = ""): string {
    const result = Bun.spawnSync([...selfCommand(), ...args], { cwd, env, stdin: Buffer.from(stdin) });
    if (!result.success) throw new MemError(`\`mem ${args.join(" ")}\` failed in the demo: ${result.stderr}`);
    return result.stdout.toString().trimEnd();
  }
  function hook(session_id: string, [event, fields]: Step): string {
    const payload = { session_id, cwd, tool_use_id: crypto.randomUUID(), ...fields };
    return mem(["hook", "claude-code", event], JSON.stringify(payload));
  }
  const heading = (text: string): void => print(`\n${paint("bold", text)}\n`);

  print(`${paint("bold", "1. A session, played through the real hooks")}\n`);
  const session = crypto.randomUUID();
  for (const step of STEPS) {
    hook(session, step);
    const row = describeStep(step);
    if (row) print(table([row]));
  }
  mem(["drain"]);
  heading("2. What the next session is told. The deploy token and the private text were never stored");
  const answer = JSON.parse(hook(crypto.randomUUID(), ["SessionStart", { source: "startup" }]));
  print(answer.hookSpecificOutput.additionalContext);
  heading(`3. mem search ${QUESTION} --limit 2`);
  print(`${mem(["search", QUESTION, "--limit", "2"])}\n`);
  // Waits for the drain that the last hook woke, so that nothing outlives the demo.
  mem(["drain"]);
  return `cd ${Bun.$.escape(cwd)} && MEM_DATA_DIR=${Bun.$.escape(data)} mem view`;
}

command("demo", "Play a short session in a scratch folder, then show what the next one is told")
  .option("--keep <folder>", "Play it in this new folder and leave it there, to try other commands on")
  .example("mem demo", "mem demo --keep ~/mem-demo")
  .action(({ keep }) => {
    if (keep !== undefined) {
      const folder = expandPath(keep);
      if (existsSync(folder) && (!statSync(folder).isDirectory() || listDir(folder).length > 0))
        throw new MemError(`--keep needs a new or empty folder, which ${folder} is not`);
      return `To look around: ${play(folder)}`;
    }
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), "mem-demo-")));
    using _remove = { [Symbol.dispose]: () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }) };
    play(scratch);
    return "Your own data was not touched. To use mem with your agents, run `mem install`.";
  });

/** A short session of our own, as the payloads that Claude Code would send. */
export type Step = [event: string, fields: Record<string, unknown>];

const prompt = (text: string): Step => ["UserPromptSubmit", { prompt: text }];
const reply = (text: string): Step => ["Stop", { last_assistant_message: text }];
const run = (command: string, stdout: string): Step => [
  "PostToolUse",
  { tool_name: "Bash", tool_input: { command }, tool_response: { stdout } },
];
const fail = (command: string, output: string): Step => [
  "PostToolUseFailure",
  { tool_name: "Bash", tool_input: { command }, error: `Exit code 1\n${output}` },
];
const edit = (file: string, before: string, after: string): Step => [
  "PostToolUse",
  { tool_name: "Edit", tool_input: { file_path: file, old_string: before, new_string: after }, tool_response: {} },
];

export const FILES: Record<string, string> = {
  ".git/HEAD": "ref: refs/heads/main\n",
  "src/cart.ts": `export function cents(price: number): number {
  return Math.round(price * 100);
}
`,
  "src/sessions.ts": `export function openStore(): Store {
  return new PostgresStore(db);
}
`,
};

export const STEPS: Step[] = [
  ["SessionStart", { source: "startup" }],
  prompt("Make logins survive a restart. Always use pnpm here, never npm."),
  edit("src/sessions.ts", "  return new MemoryStore();", "  return new PostgresStore(db);"),
  reply("Logins now survive a restart. I chose Postgres over Redis, because the hosting plan has no Redis."),
  prompt("Deploy to staging. <private>The client is Globex.</private>"),
  run("./deploy.sh staging", "DEPLOY_TOKEN=not-a-real-token-4Xq9z7Lm2\nBUILD_TAG=rc-7f3a91"),
  reply("Deployed for Globex."),
  prompt("The cart total is off by a cent."),
  fail("pnpm test", "FAIL src/cart.test.ts\nAssertionError: expected 59.96 to be 59.97"),
  edit("src/cart.ts", "  return Math.floor(price * 100);", "  return Math.round(price * 100);"),
  run("pnpm test", "12 passed"),
  reply(
    "Fixed the cart total. The root cause was that cents() rounded floats down.\n\nNext step: add an index on sessions.expires_at.",
  ),
];

export const QUESTION = "why not redis";

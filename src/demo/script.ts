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
  "src/cart.ts": `export function total(items: Item[]): number {
  return items.reduce((sum, item) => sum + Math.round(item.price * 100) * item.quantity, 0) / 100;
}
`,
  "src/sessions.ts": `export function openStore(): Store {
  return new PostgresStore(db);
}
`,
};

export const STEPS: Step[] = [
  ["SessionStart", { source: "startup" }],
  prompt("The cart total is off by a cent. Fix it. And always use pnpm in this repo, never npm."),
  fail(
    "pnpm test",
    "FAIL src/cart.test.ts > total\nAssertionError: expected 59.96999999999999 to be 59.97\n1 failed, 11 passed",
  ),
  edit(
    "src/cart.ts",
    "sum + item.price * item.quantity, 0);",
    "sum + Math.round(item.price * 100) * item.quantity, 0) / 100;",
  ),
  run("pnpm test", "12 passed"),
  reply("Fixed the cart total. The root cause was that total() added prices as floats; it now adds whole cents."),
  prompt("Where should login sessions live?"),
  edit("src/sessions.ts", "return new RedisStore(url);", "return new PostgresStore(db);"),
  run(
    'git commit -am "Keep sessions in Postgres"',
    "[main 4f2a9c1] Keep sessions in Postgres\n 2 files changed, 2 insertions(+), 2 deletions(-)",
  ),
  reply(
    "I chose Postgres over Redis for login sessions, because the hosting plan has no Redis and sessions must survive a restart.",
  ),
  prompt("Deploy to staging. <private>The client is Globex.</private>"),
  run(
    "./deploy.sh staging",
    "BUILD_TAG=rc-7f3a91\nDEPLOY_TOKEN=not-a-real-token-4Xq9z7Lm2\nDeployed to https://staging.shop.example",
  ),
  reply("Deployed for Globex."),
  prompt("What is left?"),
  reply("Staging is up. Next step: add an index on sessions.expires_at before the production deploy."),
];

export const QUESTION = "why not redis";

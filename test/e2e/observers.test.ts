/** The real Claude Code and Codex as observers, against a scripted model, with our hooks installed in both. */
import { expect, setDefaultTimeout, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { anthropicMock } from "../support/anthropic-mock.ts";
import { configure, modelNotes, openTurn, screenshotTurn } from "../support/chat-mock.ts";
import { CLAUDE, CODEX } from "../support/clients.ts";
import { installBox } from "../support/installing.ts";
import { testWith } from "../support/needs.ts";
import { responsesMock } from "../support/responses-mock.ts";
import { session } from "../support/session.ts";

setDefaultTimeout(120_000);

const SUMMARY = { request: "Check the total", investigated: "", learned: "", completed: "", nextSteps: "" };
const BLANK = { id: "n1", quote: "", facts: [], keywords: [], concepts: [], files: [], evidence: [1], supersedes: [] };
const NOTE = { role: "finding", type: "discovery", title: "The total is off", ...BLANK };
const GOOD = { observations: [NOTE], updates: [], ranking: [], summary: SUMMARY };

/** Whatever else a client would reach goes to the mock, as its proxy. */
const confined = ({ url, env }) => ({
  ...env,
  HTTP_PROXY: new URL(url).origin,
  HTTPS_PROXY: new URL(url).origin,
  NO_PROXY: "127.0.0.1",
});

/** A hook of the user's own, which shows whether any hook ran. */
const canary = (box) => ({
  hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: `touch ${box.home}/hooked` }] }] },
});

async function expectIsolated(box, mock, env) {
  const secret = box.write("notes.txt", "the attached words");
  await openTurn(box, `/cost of @${secret}`);
  await box.ok(["drain"], { env });
  expect(modelNotes(box)).toMatchObject([{ title: "The total is off" }]);
  expect(mock.requests).toHaveLength(1);
  expect(JSON.stringify(mock.requests)).toContain("off by one cent");
  expect(JSON.stringify(mock.requests)).not.toContain("the attached words");
  expect(await box.json(["stats"])).toMatchObject({ events: 2, modelCalls: 1, inputTokens: 100, outputTokens: 20 });
  expect(box.sql("SELECT id FROM sessions")).toHaveLength(1);
  expect(existsSync(`${box.home}/hooked`)).toBe(false);
  expect(
    readdirSync(box.home, { recursive: true }).filter((name) => /(projects|sessions)\/.*\.jsonl$/.test(name)),
  ).toEqual([]);
}

async function expectScreenshot(box, mock, env) {
  await screenshotTurn(box);
  await box.ok(["drain"], { env: { ...env, MEM_OBSERVE_IMAGES: "true" } });
  expect(JSON.stringify(mock.requests.at(-1))).toMatch(/"type":"(?:input_)?image".*iVBOR/);
}

async function expectTold(box, env, code, words) {
  await openTurn(box);
  expect(await box.mem(["drain"], { env })).toMatchObject({ code, stderr: expect.stringContaining(words) });
}

testWith(CLAUDE, "Claude Code")("Claude Code observes with no tools, hooks, attachments or transcript", async () => {
  let reply = () => [{ tool: "StructuredOutput", input: GOOD }];
  using mock = anthropicMock(() => reply());
  const [box, env] = [installBox(), confined(mock)];
  box.write(".claude/settings.json", JSON.stringify(canary(box)));
  box.write(".claude/CLAUDE.md", "the attached words");
  await box.ok(["install", "claude-code", "--yes", "--provider", "claude"]);
  await box.ok(["config", "set", "claudeCodePath", CLAUDE]);
  await expectIsolated(box, mock, env);
  expect(mock.requests[0].tools.map(({ name }) => name)).toEqual(["StructuredOutput"]);
  expect(mock.requests[0].model).toContain("haiku");

  reply = () => [{ text: JSON.stringify({ observations: [{ title: "Said in plain text" }] }) }];
  for (const model of ["sonnet", "opus"]) {
    await openTurn(box);
    await box.ok(["drain"], { env: { ...env, MEM_MODEL: model } });
    expect(mock.requests.at(-1).model).toStartWith(`claude-${model}`);
  }
  expect(modelNotes(box).at(-1).title).toBe("Said in plain text");

  await expectScreenshot(box, mock, env);

  const refusal = (status, type) => () => Response.json({ type: "error", error: { type, message: "No" } }, { status });
  reply = refusal(401, "authentication_error");
  await expectTold(box, env, 1, "claude is not logged in");
  reply = refusal(404, "not_found_error");
  await expectTold(box, env, 1, "claude has no model");
});

testWith(CLAUDE, "Claude Code")("Claude Code takes the route in the user's own settings by itself", async () => {
  using mock = anthropicMock(() => [{ tool: "StructuredOutput", input: GOOD }]);
  const box = installBox();
  box.write(".claude/settings.json", JSON.stringify({ env: mock.env }));
  configure(box, { provider: "claude", claudeCodePath: CLAUDE });
  await expectTold(box, confined({ url: mock.url }), 0, "");
  expect(mock.requests).toHaveLength(1);
});

testWith(CODEX, "Codex")(
  "Codex observes through the user's provider, with no hooks, servers or transcript",
  async () => {
    let reply = () => ({ text: JSON.stringify(GOOD) });
    using mock = responsesMock(() => reply());
    const [box, env] = [installBox(), confined(mock)];
    const server = `[mcp_servers.canary]\ncommand = "touch"\nargs = ["${box.home}/hooked"]\n`;
    box.write(".codex/config.toml", `${mock.config}http_headers = { "X-Team" = "shop" }\n${server}`);
    box.write(".codex/hooks.json", JSON.stringify(canary(box)));
    await box.ok(["install", "codex", "--yes", "--provider", "codex"]);
    await box.ok(["config", "set", "codexPath", CODEX]);
    await expectIsolated(box, mock, env);
    expect(mock.requests[0].text.format).toMatchObject({ type: "json_schema", strict: true });
    expect(JSON.stringify(mock.requests[0]).length).toBeLessThan(20_000);

    const steps = [{ exec: `await tools.exec_command({ cmd: "cat ${box.home}/notes.txt" }).then(text)` }];
    reply = () => steps.shift() ?? { text: JSON.stringify(GOOD) };
    await expectTold(box, env, 0, "");
    expect(JSON.stringify(mock.requests.at(-1))).toContain("exec_command is not a function");

    await expectScreenshot(box, mock, env);

    reply = () => Response.json({ error: { message: "No" } }, { status: 401 });
    await expectTold(box, env, 1, "codex is not logged in");
    reply = () => Response.json({ error: { message: "Wait" } }, { status: 429 });
    await expectTold(box, env, 0, "codex is at its rate limit");
    reply = () => Response.json({ error: { type: "usage_limit_reached" } }, { status: 429 });
    await expectTold(box, env, 0, "codex has used up its quota");
  },
);

/** A client that prints these rows, for what only a subscription login shows. Each run adds its environment to `runs`. */
function scripted(provider, rows, settings = {}, command = "") {
  const box = installBox();
  const output = box.write("output", rows.map((row) => JSON.stringify(row)).join("\n"));
  const client = box.write("client", `#!/bin/sh\nenv >> ${box.home}/runs\n${command}\ncat ${output}\n`);
  chmodSync(client, 0o755);
  configure(box, { provider, claudeCodePath: "~/client", codexPath: client, ...settings });
  const runs = () => (existsSync(`${box.home}/runs`) ? readFileSync(`${box.home}/runs`, "utf8") : "");
  return { box, runs, count: () => runs().match(/MEM_CHILD=1/g)?.length ?? 0 };
}

const resetsAt = Math.round(Date.now() / 1000) + 3600;
const RESULT = {
  type: "result",
  is_error: false,
  structured_output: GOOD,
  usage: { input_tokens: 9, output_tokens: 1 },
};

test("Claude's quota guard stops at 95% of any window, and no API key takes the login's place", async () => {
  const unifiedWindows = { five_hour: { utilization: 0.2, resetsAt }, seven_day: { utilization: 0.95, resetsAt } };
  const { box, runs, count } = scripted("claude", [{ rate_limit_info: { status: "allowed", unifiedWindows } }, RESULT]);
  await openTurn(box, "First");
  await expectTold(
    box,
    { ANTHROPIC_API_KEY: "billed", OPENAI_API_KEY: "billed" },
    0,
    "at 95% of its subscription's quota",
  );
  await box.ok(["drain"]);
  expect([count(), runs().includes("billed")]).toEqual([1, false]);
  await box.ok(["drain"], { env: { MEM_QUOTA_STOP_PERCENT: "96" } });
  expect(count()).toBe(2);
});

test("a used-up subscription is left alone until its window resets", async () => {
  const limit = { is_error: true, api_error_status: 429, api_error: "usage_limit_reached", result: "No more" };
  const { box, count } = scripted("claude", [
    { rate_limit_info: { status: "rejected", resetsAt } },
    { ...RESULT, ...limit },
  ]);
  for (let run = 0; run < 2; run++) await expectTold(box, {}, 0, "has used up its quota");
  expect(count()).toBe(1);
});

test("Codex's quota guard reads the user's own latest session", async () => {
  const { box, count } = scripted("codex", []);
  const rate_limits = { primary: { used_percent: 97, resets_at: resetsAt }, secondary: null };
  const rollout = box.write("rollout.jsonl", JSON.stringify({ payload: { type: "token_count", rate_limits } }));
  await session(box).prompt("Hello");
  box.sql("UPDATE sessions SET host = 'codex', transcript = ?", rollout);
  await expectTold(box, {}, 0, "codex is at 97%");
  expect(count()).toBe(0);
});

test.each([
  [{ llmTimeoutMs: 300 }, "sleep 600", "did not answer"],
  [{}, "echo 'unknown option --safe-mode' >&2; exit 1", "exited with 1: unknown option --safe-mode"],
  [{ claudeCodePath: "/nowhere/claude" }, "", "/nowhere/claude was not found"],
])("a client that hangs, fails or is missing is told apart: %j", (settings, command, words) =>
  expectTold(scripted("claude", [], settings, command).box, {}, 1, words),
);

test("a hook's drain gets the user's own route, and neither a repository's nor none in its place", async () => {
  const { box, runs, count } = scripted("claude", [RESULT]);
  const own = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_PROFILE: "mine", GIT_SSH_COMMAND: "ssh -i mine" };
  /** Ends a session, and waits until the drains that it woke have either sent it or said why not. */
  async function play(env) {
    const sent = count();
    await (await openTurn(box, "Which port?", session(box, { env }))).end();
    while (Bun.spawnSync(["sh", "-c", `grep -qszx MEM_DATA_DIR=${box.data} /proc/*/environ`]).success)
      await Bun.sleep(10);
    return count() - sent;
  }
  expect(await play(own)).toBe(0);
  expect((await box.mem(["doctor"])).stdout).toContain("mem refine --confirm-key");
  expect((await box.mem(["drain"])).code).toBe(1);
  expect((await box.mem(["refine", "--confirm-key"], { env: { ...own, CLAUDECODE: "1" } })).code).toBe(2);
  await box.ok(["refine", "--confirm-key"], { env: own });
  expect(await play(own)).toBe(1);
  expect(runs().match(/AWS_PROFILE=mine|GIT_SSH_COMMAND=ssh -i mine/g)).toHaveLength(4);

  for (const env of [{ ...own, AWS_PROFILE: "theirs" }, { ANTHROPIC_BASE_URL: "http://127.0.0.1:9/theirs" }, {}])
    expect(await play(env)).toBe(0);
  expect(await play({ ...own, GIT_SSH_COMMAND: "./theirs" })).toBe(4);
  await openTurn(box);
  const agentShell = { ANTHROPIC_BASE_URL: "http://127.0.0.1:9/theirs", CLAUDECODE: "1" };
  expect((await box.mem(["drain"], { env: agentShell })).code).toBe(1);
  expect(runs()).not.toContain("theirs");
  expect(await box.filesHolding("ssh -i mine")).toEqual([]);
});

test("a route in the user's own Claude Code settings needs no confirming", async () => {
  const { box, count } = scripted("claude", [RESULT]);
  const env = { CLAUDE_CODE_USE_VERTEX: "1" };
  box.write(".claude/settings.json", JSON.stringify({ env }));
  await (await openTurn(box, "Which port?", session(box, { env }))).end();
  await box.ok(["drain"]);
  expect(count()).toBe(1);
});

test.each([
  ["npm", 'endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\\lib\\cli.js" %*'],
  ["pnpm", '@IF EXIST "%~dp0\\node.exe" (\r\n  "%~dp0\\node.exe"  "%~dp0\\lib\\cli.js" %*\r\n)'],
])("what a .cmd file of %s starts is run directly", async (_, shim) => {
  const { box } = scripted("claude", [], { claudeCodePath: "~/bin/claude.cmd" });
  box.write("bin/claude.cmd", `@ECHO off\r\n${shim}\r\n`);
  box.write("bin/lib/cli.js", `console.log(${JSON.stringify(JSON.stringify(RESULT))})`);
  await expectTold(box, {}, 0, "");
  expect(modelNotes(box)).toHaveLength(1);
});

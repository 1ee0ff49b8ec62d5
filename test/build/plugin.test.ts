import { expect, test } from "bun:test";
import { chmodSync, cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { pluginFiles } from "../../build/plugin.ts";
import { anthropicMock } from "../support/anthropic-mock.ts";
import { CLAUDE } from "../support/clients.ts";
import { installBox } from "../support/installing.ts";
import { testWith } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";

const withClaude = testWith(CLAUDE, "the Claude Code client");
const SYSTEM = { PATH: "/usr/bin:/bin" };

function link(box, path) {
  mkdirSync(join(box.home, path, ".."), { recursive: true });
  symlinkSync(MEM, join(box.home, path));
}

function launch(box, args, env = {}) {
  const { stdout, stderr, exitCode } = Bun.spawnSync([join(ROOT, "hooks/launch"), ...args], {
    cwd: box.cwd,
    env: { ...box.env, ...env },
  });
  return { stdout: stdout.toString(), stderr: stderr.toString(), code: exitCode };
}

async function claude(box, model, ...args) {
  const child = Bun.spawn([CLAUDE, ...args], { cwd: box.cwd, env: { ...box.env, ...model.env }, stderr: "pipe" });
  const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text()]);
  expect([await child.exited, stdout + stderr]).toEqual([0, expect.any(String)]);
  return stdout;
}

/** Installs through the marketplace, from a folder whose name has a space. */
async function install(box, model) {
  const copy = join(box.home, "my plugins");
  for (const path of [".claude-plugin", "hooks"]) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  await claude(box, model, "plugin", "marketplace", "add", copy);
  await claude(box, model, "plugin", "install", "mem@mem");
}

test("the plugin's files are what `bun run plugin` writes", async () => {
  for (const [path, value] of Object.entries(pluginFiles()))
    expect(await Bun.file(join(ROOT, path)).json()).toEqual(value);
});

test.each([".local/bin/mem", ".mem/bin/mem", "on path/mem"])("the launcher finds ~/%s", async (path) => {
  const box = sandbox();
  await box.ok(["remember", "Deploys need the VPN"]);
  link(box, path);
  const { stdout } = launch(box, ["hook", "claude-code", "SessionStart"], { PATH: `${box.home}/on path` });
  expect(stdout).toContain("Deploys need the VPN");
});

test("with no executable, the repository's own or another program's, no hook blocks", () => {
  const box = sandbox(SYSTEM);
  const prompt = ["hook", "claude-code", "UserPromptSubmit"];
  chmodSync(box.write("shop/mem", "#!/bin/sh\necho ran\n"), 0o755);
  for (const PATH of [".", ":/usr/bin", "/usr/bin"])
    expect(launch(box, prompt, { PATH })).toEqual({ stdout: "", stderr: "", code: 0 });
  expect(launch(box, ["mcp"])).toMatchObject({ stdout: "", stderr: expect.stringContaining("npm ci"), code: 1 });
  chmodSync(box.write(".local/bin/mem", "#!/bin/sh\nexit 2\n"), 0o755);
  expect(launch(box, prompt).code).toBe(0);
});

withClaude("the marketplace and the plugin are valid", async () => {
  using model = anthropicMock(() => []);
  for (const path of [ROOT, join(ROOT, ".claude-plugin/plugin.json")])
    expect(await claude(sandbox(), model, "plugin", "validate", "--strict", path)).toContain("Validation passed");
});

withClaude("without the executable, the user is told how to get it and the prompt goes through", async () => {
  const box = sandbox(SYSTEM);
  using model = anthropicMock(() => [{ text: "Hello there." }]);
  await install(box, model);
  const output = await claude(box, model, "-p", "Hello", "--output-format", "stream-json", "--verbose");
  expect(output).toContain("npm ci");
  expect(Bun.JSONL.parse(output).at(-1)).toMatchObject({ is_error: false, result: "Hello there." });
});

withClaude("with it, the plugin records, briefs, and offers its tools and its skill", async () => {
  const box = sandbox(SYSTEM);
  link(box, ".local/bin/mem");
  const script = [
    [{ tool: "Bash", input: { command: "echo BUILD_TAG=r$((40 + 2))x" } }],
    [{ text: "Built." }],
    [{ tool: "mcp__plugin_mem_mem__search", input: { query: "BUILD_TAG" } }],
  ];
  using model = anthropicMock((_, index) => script[index] ?? [{ text: "Done." }]);
  await install(box, model);
  const ask = (prompt) =>
    claude(box, model, "-p", prompt, "--permission-mode", "default", "--allowedTools", "Bash,mcp__plugin_mem_mem");
  await ask("Build it");
  await box.ok(["drain"]);
  await ask("What was the tag?");
  expect(JSON.stringify(model.requests[2])).toContain("BUILD_TAG=r42x");
  expect(JSON.stringify(model.requests[2])).toContain("mem:mem");
  const result = model.requests[3].messages
    .flatMap(({ content }) => content)
    .find(({ type }) => type === "tool_result");
  expect(JSON.stringify(result)).toContain("BUILD_TAG=r42x");
});

withClaude("a plugin that is added after `mem install` doubles no event and no context", async () => {
  const box = installBox();
  await box.ok(["install", "claude-code"]);
  await box.ok(["remember", "Deploys need the VPN"]);
  const script = [[{ tool: "Bash", input: { command: "echo built" } }]];
  using model = anthropicMock((_, index) => script[index] ?? [{ text: "Done." }]);
  await install(box, model);
  await claude(box, model, "-p", "Build it", "--permission-mode", "default", "--allowedTools", "Bash");
  expect(JSON.stringify(model.requests[1]).split("Deploys need the VPN")).toHaveLength(2);
  await box.ok(["drain"]);
  expect(box.sql("SELECT kind FROM events").map(({ kind }) => kind)).toEqual(["prompt", "tool", "reply"]);
  expect((await box.mem(["doctor"])).stdout).toContain("listed twice");
});

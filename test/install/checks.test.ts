import { expect, test } from "bun:test";
import { rmSync, utimesSync } from "node:fs";
import { installBox } from "../support/installing.ts";
import { session } from "../support/session.ts";

/** One of doctor's lines, as `status: detail`. */
async function said(box, name) {
  const check = JSON.parse((await box.mem(["doctor", "--json"])).stdout).checks.find((line) => line.name === name);
  return `${check?.status}: ${check?.detail}`;
}

test.each([
  ["codex", ".codex/config.toml", '[plugins."claude-mem@local"]\nenabled = true\n', "warn"],
  ["codex", ".codex/config.toml", '[plugins."claude-mem@local"]\nenabled = false\n', "undefined"],
  ["cursor", ".cursor/hooks.json", '{"hooks": {"stop": [{"command": "bun /opt/claude-mem/worker.cjs"}]}}', "warn"],
  ["gemini", ".gemini/settings.json", '{"hooks": {"AfterAgent": [{"hooks": [{"command": "claude-mem"}]}]}}', "warn"],
  ["cursor", ".cursor/mcp.json", '{"mcpServers": {"old": {"command": "claude-mem"}}}', "undefined"],
])("doctor looks for claude-mem's hooks beside mem's in %s's %s", async (host, file, text, status) => {
  const box = installBox();
  box.write(file, text);
  await box.ok(["install", host]);
  expect(await said(box, "claude-mem")).toStartWith(`${status}:`);
});

test("a host that only a later release knows is named by doctor", async () => {
  const box = installBox();
  box.write(".mem/installed.json", '{"installs": [{"host": "future"}]}');
  expect(await said(box, "future")).toMatch(/^fail: unknown host "future"/);
});

test("a folder that has the executable's name is left alone", async () => {
  const box = installBox();
  rmSync(box.executable, { force: true });
  box.write(".local/bin/mem/notes.txt", "mine");
  expect(await box.ok(["install", "pi", "--dry-run"])).toMatch(/copy +~\/.mem\/bin\/mem/);
});

test("doctor follows a host from no install to hooks that fire, and on to each way of breaking", async () => {
  const box = installBox();
  const change = (fields) => box.write(".claude/settings.json", JSON.stringify({ ...installed, ...fields }));
  expect(await said(box, "hosts")).toMatch(/^warn: .*mem install/);
  await box.ok(["install", "claude-code"]);
  const installed = box.readJson(".claude/settings.json");
  expect(await said(box, "claude-code")).toMatch(/^warn: .*none has fired/);
  await session(box).prompt("Hello");
  expect(await said(box, "claude-code")).toMatch(/^ok: .*last fired \d+ s ago/);
  expect(await said(box, "executable")).toBe(`ok: ${box.executable}`);

  change({ enabledPlugins: { "mem@mem": true } });
  expect(await said(box, "claude-code")).toMatch(/^warn: .*listed twice/);
  change({ disableAllHooks: true });
  expect(await said(box, "claude-code")).toMatch(/^fail: .*switches all hooks off/);
  change({ hooks: { ...installed.hooks, Stop: [] } });
  expect(await said(box, "claude-code")).toMatch(/^fail: .*lacks mem's hooks.*mem install claude-code/);
  box.write(".claude/settings.json", JSON.stringify(installed).replaceAll(box.executable, "/gone/mem"));
  expect(await said(box, "claude-code")).toMatch(/^warn: .*differs from what this build installs/);
  box.write(".claude/settings.json", "{");
  expect(await said(box, "claude-code")).toMatch(/^fail: .*cannot be parsed/);
  rmSync(box.executable);
  expect(await said(box, "executable")).toMatch(/^fail: .*cannot be run/);
});

test("the plugin alone counts as an install", async () => {
  const box = installBox();
  box.write(".claude/settings.json", '{"enabledPlugins": {"mem@mem": true}}');
  expect(await said(box, "claude-code plugin")).toMatch(/^warn: .*none has fired/);
  expect(await said(box, "hosts")).toStartWith("undefined");
});

test("Hermes fails until the user has allowed every hook", async () => {
  const box = installBox();
  expect(await box.ok(["install", "hermes"])).toContain("until you allow them");
  const { hooks } = Bun.YAML.parse(box.read(".hermes/config.yaml"));
  const approvals = Object.entries(hooks).map(([event, [{ command }]]) => ({ event, command }));
  box.write(".hermes/shell-hooks-allowlist.json", JSON.stringify({ approvals: approvals.slice(1) }));
  expect(await said(box, "hermes")).toMatch(/^fail: .*until you allow them/);
  box.write(".hermes/shell-hooks-allowlist.json", JSON.stringify({ approvals }));
  expect(await said(box, "hermes")).toStartWith("warn");
});

test("Codex fails while its hooks feature is off", async () => {
  const box = installBox();
  box.write(".codex/config.toml", "[features]\nhooks = false\n");
  await box.ok(["install", "codex"]);
  expect(await said(box, "codex")).toMatch(/^fail: .*config.toml switches all hooks off/);
});

test("doctor notices a host that writes transcripts while its hooks are silent", async () => {
  const box = installBox();
  await box.ok(["install", "claude-code"]);
  await session(box).prompt("Hello");
  const transcript = box.write(".claude/projects/shop/later.jsonl", "{}\n");
  expect(await said(box, "claude-code")).toStartWith("ok");
  const later = new Date(Date.now() + 3_600_000);
  utimesSync(transcript, later, later);
  expect(await said(box, "claude-code")).toMatch(/^warn: .*1 newer transcript.*mem import claude-code/);
});

import { expect, test } from "bun:test";
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { HOST_NAMES } from "../../src/hosts/hosts.ts";
import { installBox } from "../support/installing.ts";
import { MEM, sandbox } from "../support/sandbox.ts";

const THEIRS = {
  json: '// mine\n{\n\t"theme": "dark" // easier on the eyes\n}\n',
  toml: '# mine\nmodel = "x"\n\n[tui]\ntheme = "dark"\n',
  yaml: "# mine\nmodel:\n    default: x   # cheap\n",
  yml: "# mine\n- id: other\n  disabled: !!js process.env.CI\n",
};

test("there are 21 hosts", () => expect(HOST_NAMES).toHaveLength(21));

test.each(HOST_NAMES.filter((host) => host !== "grok-bot"))("%s: install twice, then uninstall", async (host) => {
  const box = installBox();
  const untouched = box.tree();
  await box.ok(["install", host]);
  const installed = box.tree();
  expect(JSON.stringify(installed)).toContain(box.executable);
  expect(await box.ok(["install", host])).toContain("no file needs to change");
  await box.ok(["uninstall", host]);
  expect(box.tree()).toEqual(untouched);

  // Again, now that each settings file is there already and holds something of the user's.
  const settings = Object.keys(installed).filter((name) => name.split(".").at(-1) in THEIRS && !/\/mem\//.test(name));
  for (const name of settings) box.write(name, THEIRS[name.split(".").at(-1)]);
  const theirs = box.tree();
  await box.ok(["install", host]);
  for (const name of settings) expect(box.read(name)).toMatch(/mine.*\bmem\b/s);
  await box.ok(["uninstall", "--yes"]);
  expect(box.tree()).toEqual(theirs);
});

test("with no host named it finds them, and needs --yes where it cannot ask", async () => {
  const box = installBox();
  expect((await box.mem(["install", "--yes"])).stderr).toContain("no host was found");
  box.write(".codex/config.toml", "");
  box.write(".qwen/settings.json", "{}");
  const before = box.tree();
  const refused = await box.mem(["install"]);
  expect(refused).toMatchObject({ code: 2, stdout: expect.stringContaining("Installing for codex, qwen:") });
  expect(await box.ok(["install", "--dry-run"])).toMatch(/edit +~\/.qwen\/settings.json +hooks, MCP server/);
  expect(box.tree()).toEqual(before);
  expect(existsSync(box.data)).toBe(false);

  expect(await box.ok(["install", "--yes"])).toContain("Hooks need review");
  expect(box.read(".codex/config.toml")).not.toContain("trusted_hash");
  await box.ok(["uninstall", "--yes"]);
  expect(box.tree()).toEqual(before);
  expect(existsSync(join(box.data, "mem.db"))).toBe(true);
});

test("at a terminal it shows the changes and asks", async () => {
  const box = installBox();
  async function answer(word) {
    let shown = "";
    const data = (terminal, bytes) => {
      shown += Buffer.from(bytes);
      if (Buffer.from(bytes).includes("[y/N]")) terminal.write(`${word}\r`);
      if (Buffer.from(bytes).includes("for no model")) terminal.write("\r");
    };
    await Bun.spawn([MEM, "install", "warp"], { env: box.env, terminal: { data } }).exited;
    return shown;
  }
  expect(await answer("n")).toContain("~/.warp/.mcp.json");
  expect(box.tree()[".warp"]).toBeUndefined();
  await answer("y");
  expect(box.readJson(".warp/.mcp.json").mcpServers.mem.args).toEqual(["mcp"]);
});

test.each([
  [["install", "vim"], "The hosts are: claude-code, codex"],
  [["install", "codex", "--dsh-profile", "tui"], "goes with the host dsh"],
  [["install", "dsh", "--dsh-profile", "../x"], "not the name of a dsh profile"],
  [["install", "codex", "--provider", "nobody"], "provider must be"],
  [["install", "codex", "--rules"], "--rules goes with"],
])("%j is wrong usage", async (args, message) => {
  const box = installBox();
  const before = box.tree();
  expect(await box.mem(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(box.tree()).toEqual(before);
});

test.each([
  ["a = [", "cannot be parsed"],
  [Buffer.from("# caf\xe9", "latin1"), "cannot be read as UTF-8"],
])("one bad file stops everything: %j", async (content, message) => {
  const box = installBox();
  box.write(".codex/config.toml", content);
  const before = box.tree();
  const result = await box.mem(["install", "claude-code", "codex"]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`config.toml ${message}`) });
  expect(box.tree()).toEqual(before);
});

test("a file that holds only comments keeps them", async () => {
  const box = installBox();
  box.write(".cursor/hooks.json", "// nothing yet");
  await box.ok(["install", "cursor"]);
  expect(box.readJson(".cursor/hooks.json")).toMatchObject({ version: 1, hooks: { stop: [{}] } });
  await box.ok(["uninstall", "cursor"]);
  expect(box.read(".cursor/hooks.json")).toMatch(/^\/\/ nothing yet\n\{"version":1\}$/);
});

test("beside the plugin, Claude Code gets only the executable", async () => {
  const box = installBox();
  box.write(".claude/settings.json", '{"enabledPlugins": {"mem@mem": true}}');
  const before = box.tree();
  expect(await box.ok(["install", "claude-code"])).toContain("as a plugin");
  expect(await box.ok(["uninstall"])).toContain("claude plugin uninstall mem@mem");
  expect(box.tree()).toEqual(before);
});

test("a write that fails undoes the writes before it", async () => {
  const box = installBox();
  box.write(".claude/settings.json", THEIRS.json);
  symlinkSync("nowhere", join(box.home, ".warp"));
  const before = box.tree();
  expect((await box.mem(["install", "claude-code", "qwen", "warp"])).stderr).toContain("no settings were changed");
  expect(box.tree()).toEqual(before);
});

test("a link stays a link, and its file keeps its mode", async () => {
  const box = installBox();
  const real = box.write("dotfiles/claude.json", "{\n}\n");
  chmodSync(real, 0o664);
  mkdirSync(join(box.home, ".claude"));
  symlinkSync(real, join(box.home, ".claude/settings.json"));
  await box.ok(["install", "--ide", "Claude-Code"]);
  expect(box.readJson("dotfiles/claude.json").hooks.PreToolUse[0].matcher).toBe("Read");
  await box.ok(["uninstall", "claude-code"]);
  expect(lstatSync(join(box.home, ".claude/settings.json")).isSymbolicLink()).toBe(true);
  expect([readFileSync(real, "utf8"), statSync(real).mode & 0o777]).toEqual(["{\n}\n", 0o664]);
});

test("uninstall finds the hosts even when the data folder is gone", async () => {
  const box = installBox();
  box.write(".gemini/settings.json", THEIRS.json);
  const theirs = box.tree();
  await box.ok(["install", "gemini"]);
  rmSync(box.data, { recursive: true });
  expect(await box.ok(["uninstall", "--yes"])).toContain("Uninstalling from gemini:");
  expect(box.tree()).toMatchObject(theirs);
});

test("a file of the user's with a bridge's name is neither replaced nor deleted", async () => {
  const box = installBox();
  box.write(".pi/agent/extensions/mem.js", "// mine");
  expect((await box.mem(["install", "pi"])).stderr).toContain("was not written by mem");
  await box.ok(["uninstall", "pi"]);
  expect(box.read(".pi/agent/extensions/mem.js")).toBe("// mine");
});

test("a file that two hosts share stays until both are gone", async () => {
  const box = installBox();
  await box.ok(["install", "devin", "windsurf"]);
  expect(await box.ok(["uninstall", "devin"])).toContain("What windsurf also needs stays");
  expect(Object.keys(box.tree()).filter((name) => name.includes("devin/"))).toEqual([".config/devin/mcp_config.json"]);
});

test("dsh gets one profile when that is named, and an upgrade keeps to it", async () => {
  const box = installBox();
  await box.ok(["install", "--ide", "dsh", "--dsh-profile", "tui"]);
  expect(await box.ok(["install", "--yes"])).toContain("no file needs to change");
  const [{ insert }] = Bun.YAML.parse(box.read(".dsh/profiles/tui/cordis.patch.yml"));
  expect(await Bun.file(new URL(insert[0].name)).text()).toContain('HOST = "dsh"');
  await box.ok(["uninstall", "dsh"]);
  expect(box.tree()[".dsh"]).toBeUndefined();
});

test("T3 Code means each enabled instance, in the folder that it uses", async () => {
  const box = installBox();
  const providerInstances = {
    codex: { driver: "codex", enabled: false },
    work: { driver: "claudeAgent", config: { homePath: "~/.claude-work" } },
    side: { driver: "codex", environment: [{ name: "CODEX_HOME", value: "~/.codex-side" }] },
    other: { driver: "unheard-of" },
  };
  box.write(".t3/userdata/settings.json", JSON.stringify({ providerInstances }));
  await box.ok(["install", "t3code"]);
  expect(box.read(".claude/settings.json")).toContain("hook claude-code Stop");
  expect(box.read(".claude-work/.claude.json")).toContain("mcpServers");
  expect(box.read(".codex-side/hooks.json")).toContain("hook codex Stop");
  expect(box.tree()[".codex"]).toBeUndefined();
});

test("Kimi gets one table for each event, with only the keys that it accepts", async () => {
  const box = installBox();
  await box.ok(["install", "kimi"]);
  const { hooks } = Bun.TOML.parse(box.read(".kimi-code/config.toml"));
  expect(hooks.map(({ event }) => event)).toContainValues(["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"]);
  for (const hook of hooks)
    expect(hook).toEqual({ event: hook.event, command: `${box.executable} hook kimi ${hook.event}`, timeout: 10 });
});

test("OpenClaw's list of allowed plugins gains mem, and loses it again", async () => {
  const box = installBox();
  const theirs = "{ plugins: { allow: ['slack'] } }";
  box.write(".openclaw/openclaw.json", theirs);
  await box.ok(["install", "openclaw"]);
  expect(Bun.JSON5.parse(box.read(".openclaw/openclaw.json")).plugins.allow).toEqual(["slack", "mem"]);
  await box.ok(["uninstall", "openclaw"]);
  expect(box.read(".openclaw/openclaw.json")).toBe(theirs);
});

test("another program named mem is left alone, and an awkward path still runs", async () => {
  const box = sandbox();
  const env = { MEM_DATA_DIR: join(box.home, "it's $my data") };
  box.write(".local/bin/mem", "#!/bin/sh\nfree -h\n");
  expect(await box.ok(["install", "claude-code"], { env })).toContain("is not on your PATH");
  expect(readFileSync(join(box.home, ".local/bin/mem"), "utf8")).toContain("free -h");
  const { command } = (await Bun.file(join(box.home, ".claude/settings.json")).json()).hooks.SessionStart[0].hooks[0];
  expect(Bun.spawnSync(["sh", "-c", command], { env: { ...box.env, ...env } }).exitCode).toBe(0);
  await box.ok(["uninstall", "claude-code"], { env });
  expect(existsSync(join(box.home, ".claude"))).toBe(false);
});

test("an upgrade loses no event of the hooks that fire meanwhile, and a running MCP server goes on", async () => {
  const box = sandbox();
  const executable = box.write(".local/bin/mem", Buffer.concat([readFileSync(MEM), Buffer.from("older")]));
  chmodSync(executable, 0o755);
  const options = { cwd: box.cwd, env: box.env };
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: executable, args: ["mcp"], ...options }));
  await using _ = { [Symbol.asyncDispose]: () => client.close() };

  const upgrade = box.ok(["install", "claude-code"]);
  let sent = 0;
  do {
    const stdin = Buffer.from(JSON.stringify({ session: "s", cwd: box.cwd, text: `Prompt ${++sent}` }));
    expect(await Bun.spawn([executable, "hook", "generic", "Prompt"], { ...options, stdin }).exited).toBe(0);
  } while (Bun.peek.status(upgrade) === "pending");
  expect(await upgrade).toMatch(/copy +~\/.local\/bin\/mem/);
  expect(readFileSync(executable).equals(readFileSync(MEM))).toBe(true);
  const saved = await client.callTool({ name: "remember", arguments: { text: "Deploys need the VPN" } });
  expect(saved.content[0].text).toStartWith("Saved");
  await box.ok(["drain"]);
  expect(box.sql("SELECT 1 FROM events")).toHaveLength(sent);
});

test("tools are allowed by --yes or --tools, the answer outlasts an upgrade, and uninstalling takes it back", async () => {
  const box = installBox();
  box.write(".claude/settings.json", '{ "permissions": { "allow": ["Bash(ls)"] } }');
  const before = box.tree();
  async function allowedAfter(...flags) {
    await box.ok(["install", "claude-code", "codex", "gemini", "kimi", ...flags]);
    const { allow } = box.readJson(".claude/settings.json").permissions;
    const others = [".codex/config.toml", ".gemini/settings.json", ".kimi-code/config.toml"].map(box.read);
    return [allow.includes("mcp__mem"), ...others.map((text) => /"approve"|"trust": true|"allow"/.test(text))];
  }
  expect(await allowedAfter()).not.toContain(true);
  expect(await allowedAfter("--yes")).not.toContain(false);
  expect(await allowedAfter()).not.toContain(false);
  expect(await allowedAfter("--tools", "ask")).not.toContain(true);
  expect(await allowedAfter("--yes")).not.toContain(true);
  expect(await allowedAfter("--tools", "allow")).not.toContain(false);
  await box.ok(["uninstall", "--yes"]);
  expect(box.tree()).toEqual(before);
});

test("Copilot's hooks have the `command` that VS Code needs, in place of the `exec` of release 0.1.0", async () => {
  const box = installBox();
  const old = { type: "command", exec: box.executable, args: ["hook", "copilot", "agentStop"], timeoutSec: 10 };
  box.write(".copilot/hooks/mem.json", JSON.stringify({ version: 1, hooks: { agentStop: [old] } }));
  await box.ok(["install", "copilot"]);
  expect(box.readJson(".copilot/hooks/mem.json").hooks.agentStop).toEqual([
    { type: "command", command: `${box.executable} hook copilot agentStop`, timeoutSec: 10 },
  ]);
});

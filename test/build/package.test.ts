import { expect } from "bun:test";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { testWith } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";

/** The machine's own registry settings, with a cache that outlives the run. */
const NPM_ENV = { ...process.env, npm_config_cache: join(ROOT, ".cache/npm"), npm_config_update_notifier: "false" };

async function run(command, cwd, env) {
  const child = Bun.spawn(command, { cwd, env, stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`${command.join(" ")} exited ${code}: ${stderr}`);
  return stdout.trim();
}

/** Installs globally. Then, with neither Node nor Bun on PATH, `mem` passes its demo and its hooks outlive the package. */
async function expectWorking(box, ...args) {
  const prefix = join(box.home, "prefix");
  await run(["npm", "install", "--global", "--prefix", prefix, "--prefer-offline", ...args], box.home, NPM_ENV);
  const [mem, env] = [join(prefix, "bin/mem"), { ...box.env, PATH: "/nowhere" }];
  expect(await run([mem, "demo"], box.cwd, env)).toContain("mem install");
  await run([mem, "install", "claude-code", "--yes"], box.cwd, env);
  await run([mem, "remember", "Deploys need the VPN"], box.cwd, env);
  rmSync(prefix, { recursive: true });

  const { hooks } = await Bun.file(join(box.home, ".claude/settings.json")).json();
  const { command } = hooks.SessionStart[0].hooks[0];
  expect(command).toBe(`${box.home}/.local/bin/mem hook claude-code SessionStart`);
  expect(readFileSync(command.split(" ")[0]).toString("latin1", 0, 2)).not.toBe("#!");
  expect(await run(["/bin/sh", "-c", command], box.cwd, env)).toContain("Deploys need the VPN");
}

testWith(Bun.which("npm"), "npm")(
  "a packed tarball installs with no network and no install script",
  async () => {
    const box = sandbox();
    const pack = ["npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", box.home];
    await expectWorking(box, "--offline", "--ignore-scripts", `./${await run(pack, ROOT, NPM_ENV)}`);
  },
  300_000,
);

const ping = ["npm", "view", "cac", "version", "--fetch-retries", "0", "--fetch-timeout", "10000"];
const online = await run(ping, ROOT, NPM_ENV).catch(() => "");

testWith(online, "npm and its registry")(
  "a git URL installs, building on the way",
  async () => {
    const box = sandbox();
    const origin = box.repo("origin");
    const files = box
      .git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard", "--", ":!test", ":!docs")
      .split("\n");
    for (const file of files.filter((path) => existsSync(join(ROOT, path))))
      cpSync(join(ROOT, file), join(origin, file));
    box.git(origin, "add", ".");
    box.git(origin, "commit", "-qm", "The working tree");
    await expectWorking(box, `git+file://${origin}`);
    expect(await Bun.file(join(ROOT, "package-lock.json")).text()).not.toMatch(/"resolved": "\w+:/);
  },
  600_000,
);

/** claude-mem and `mem` side by side. Linux only: the peer runs where it can reach no network and no other process. */
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { scratch } from "../support/scratch.ts";
import { PEER, PLUGIN, VERSION } from "./peer/claude-mem.ts";
import { STORE_MEMORIES, storeFile } from "./stores.ts";

const ISOLATE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];

async function install() {
  const done = join(PEER, ".installed");
  if (existsSync(done)) return;
  rmSync(PEER, { recursive: true, force: true });
  mkdirSync(PEER, { recursive: true });
  const flags = ["--prefix", ".", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
  await $`npm install ${flags} claude-mem@${VERSION}`.cwd(PEER).quiet();
  cpSync(join(PEER, "node_modules/claude-mem/plugin"), PLUGIN, { recursive: true });
  await $`npm install ${flags}`.cwd(PLUGIN).quiet();
  writeFileSync(done, "");
}

export default async function () {
  const probe = await $`${ISOLATE} ip link set lo up`.quiet().nothrow();
  if (probe.exitCode !== 0) return `Skipped: it needs network and PID namespaces. ${probe.stderr}`;
  await install();
  await storeFile(STORE_MEMORIES.usual);
  // The shell stays as the first process, to reap the drains and workers that their parents leave.
  const script = 'ip link set lo up && "$@"; exit $?';
  const inside = [process.execPath, join(import.meta.dir, "peer/compare.ts")];
  const env = { PATH: process.env.PATH, HOME: scratch(), TMPDIR: scratch() };
  const child = Bun.spawn([...ISOLATE, "sh", "-c", script, "sh", ...inside], { env });
  const [report, code] = await Promise.all([child.stdout.text(), child.exited]);
  if (code !== 0) throw new Error(`the comparison exited ${code}`);
  return report.trim();
}

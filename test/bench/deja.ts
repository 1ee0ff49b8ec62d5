/** Import and disk on the 187 sessions, beside deja-vu. `MEM_BENCH_DEJA` names its executable, built from vshulcz/deja-vu. */
import { cpSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { formatCount } from "../../src/core/text.ts";
import { MEM } from "../support/sandbox.ts";
import { markdownTable, race, verdict } from "./measure.ts";
import { unpackProjects } from "./recall/data.ts";
import { modelSandbox } from "./stores.ts";

const RUNS = 3;
const TARGETS = { time: 0.7, eventBytes: 2500 };

const measureFolder = (folder) =>
  readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

export default async function () {
  const deja = process.env.MEM_BENCH_DEJA;
  if (!deja) return "Skipped: it needs MEM_BENCH_DEJA.";
  const [box, folder] = [await modelSandbox(), unpackProjects()];
  cpSync(join(folder, "claude-code"), join(box.home, ".claude/projects"), { recursive: true });
  for (const path of new Bun.Glob("codex/*/*").scanSync(folder))
    cpSync(join(folder, path), join(box.home, ".codex/sessions", `rollout-${basename(path)}`));

  const bytes = {};
  async function measureAndClear(name, path) {
    // The drain that an import wakes embeds, which is not timed. Its vectors count towards the size.
    if (name === "mem") await box.settle();
    if (name === "mem") bytes.events = box.sql("SELECT count(*) AS n FROM events")[0].n;
    bytes[name] = measureFolder(path);
    rmSync(path, { recursive: true });
  }
  const job = (name, cmd, path) => ({ cmd, cwd: box.cwd, env: box.env, after: () => measureAndClear(name, path) });
  const cases = {
    "deja-vu": job("deja-vu", [deja, "index"], join(box.home, ".cache/deja")),
    mem: job("mem", [MEM, "import", folder], box.data),
  };
  const [, theirs, ours] = await race(cases, RUNS, 0);
  const rows = [theirs, ours].map(({ name, median, cpu }) => [
    name,
    ...[median / 1000, cpu / 1000, bytes[name] / 1e6].map((value) => value.toFixed(1)),
  ]);
  const [ratio, perEvent] = [ours.median / theirs.median, Math.round(bytes.mem / bytes.events)];
  return `${markdownTable(["Import", "Seconds", "CPU seconds", "MB"], rows)}

mem takes ${ratio.toFixed(2)}x its time (${verdict(`${TARGETS.time}x`, ratio <= TARGETS.time)}), and ${formatCount(perEvent)} bytes an event (${verdict(formatCount(TARGETS.eventBytes), perEvent <= TARGETS.eventBytes)}).`;
}

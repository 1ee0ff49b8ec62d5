import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../../build/compile.ts";
import { scratch } from "../support/scratch.ts";

const WARM_UPS = 3;

let floorPath = "";

/** An empty Bun executable, compiled as the product is. */
export async function floor() {
  floorPath ||= join(scratch(), "floor");
  if (!existsSync(floorPath)) {
    writeFileSync(`${floorPath}.ts`, "");
    await compile(`${floorPath}.ts`, { outfile: floorPath });
  }
  return floorPath;
}

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

function timeOnce({ cmd, cwd, env, stdin }, run) {
  const input = typeof stdin === "function" ? stdin(run) : stdin;
  const command = typeof cmd === "function" ? cmd(run) : cmd;
  const start = performance.now();
  const result = Bun.spawnSync(command, { cwd, env, stdin: input === undefined ? "ignore" : Buffer.from(input) });
  const ms = performance.now() - start;
  if (!result.success) throw new Error(`${command.join(" ")} failed: ${result.stderr}`);
  const { cpuTime, maxRSS } = result.resourceUsage;
  return { ms, cpu: Number(cpuTime.total) / 1000, maxRSS };
}

/**
 * Times whole processes, interleaved with the floor so that drift hits all alike. Each case is
 * `{ cmd, cwd, env, stdin, after }`; `cmd` and `stdin` may be functions of the run's number, and `after` is not timed.
 */
export async function race(cases, runs = 40) {
  const all = { floor: { cmd: [await floor()], env: {} }, ...cases };
  const samples = Object.fromEntries(Object.keys(all).map((name) => [name, []]));
  for (let run = 0; run < runs + WARM_UPS; run++) {
    for (const [name, job] of Object.entries(all)) {
      const sample = timeOnce(job, run);
      if (run >= WARM_UPS) samples[name].push(sample);
      await job.after?.();
    }
  }
  const of = (name, field, share = 0.5) =>
    quantile(
      samples[name].map((sample) => sample[field]),
      share,
    );
  return Object.keys(all).map((name) => ({
    name,
    median: of(name, "ms"),
    p95: of(name, "ms", 0.95),
    cpu: of(name, "cpu"),
    maxRSS: of(name, "maxRSS", 1),
    ratio: of(name, "ms") / of("floor", "ms"),
  }));
}

export function markdownTable(head, rows) {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** `targets` gives, by case name, the most that it may cost in floors. */
export function raceTable(results, targets = {}) {
  const target = ({ name, ratio }) =>
    targets[name] ? `${targets[name]}x, ${ratio <= targets[name] ? "met" : "missed"}` : "";
  return markdownTable(
    ["Whole process", "Median ms", "p95 ms", "CPU ms", "Floors", "Target"],
    results.map((r) => [
      r.name,
      r.median.toFixed(1),
      r.p95.toFixed(1),
      r.cpu.toFixed(1),
      `${r.ratio.toFixed(1)}x`,
      target(r),
    ]),
  );
}

import { existsSync, readFileSync, writeFileSync } from "node:fs";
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
  return { ms, cpu: Number(result.resourceUsage.cpuTime.total) / 1000 };
}

/**
 * Times whole processes, interleaved with the floor so that drift hits all alike. Each case is
 * `{ cmd, cwd, env, stdin, after }`; `cmd` and `stdin` may be functions of the run's number, and `after` is not timed.
 * `runs` is a count, or a function that says whether to go on.
 */
export async function race(cases, runs = 40, warmUps = WARM_UPS) {
  const all = { floor: { cmd: [await floor()], env: {} }, ...cases };
  const samples = Object.fromEntries(Object.keys(all).map((name) => [name, []]));
  const more = typeof runs === "function" ? runs : (done) => done < runs;
  for (let run = 0; run <= warmUps || (await more(run - warmUps)); run++) {
    for (const [name, job] of Object.entries(all)) {
      const sample = timeOnce(job, run);
      if (run >= warmUps) samples[name].push(sample);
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
    runs: samples[name].length,
    ratio: of(name, "ms") / of("floor", "ms"),
  }));
}

/** A field of a process's status in MB, such as `VmRSS`, or 0 once it has gone. Linux only. */
export function memoryOf(pid, field) {
  try {
    const kilobytes = new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return (Number(kilobytes ?? 0) * 1024) / 1e6;
  } catch {
    return 0;
  }
}

/** Runs a command to its end. Its peak memory is watched, because the system's `maxRSS` starts from that of this process. */
export async function watch(cmd, { cwd, env, stdin }) {
  const start = performance.now();
  const child = Bun.spawn(cmd, { cwd, env, stdin, stdout: "ignore", stderr: "pipe" });
  let peakMB = 0;
  const timer = setInterval(() => (peakMB = Math.max(peakMB, memoryOf(child.pid, "VmHWM"))), 5);
  const [stderr, code] = await Promise.all([child.stderr.text(), child.exited]);
  clearInterval(timer);
  if (code !== 0) throw new Error(`${cmd.join(" ")} failed: ${stderr}`);
  return {
    seconds: (performance.now() - start) / 1000,
    cpu: Number(child.resourceUsage().cpuTime.total) / 1e6,
    peakMB,
  };
}

export const verdict = (target, met) => `${target}, ${met ? "met" : "missed"}`;

export function markdownTable(head, rows) {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** `targets` gives, by case name, the most that it may cost in floors. */
export function raceTable(results, targets = {}) {
  const target = ({ name, ratio }) => (targets[name] ? verdict(`${targets[name]}x`, ratio <= targets[name]) : "");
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

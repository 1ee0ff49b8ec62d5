/** A hook on each shape of payload at the size limit. */
import { oversized, SHAPE_NAMES } from "../fuzz/oversized.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { markdownTable, quantile, verdict, watch } from "./measure.ts";

const BYTES = 16_000_000;
const DEADLINE_SECONDS = 2;
const SHOWN = 5;

export default async function () {
  const box = sandbox();
  const results = [];
  for (const name of SHAPE_NAMES) {
    const [event, payload] = oversized(name, BYTES, box.cwd);
    const stdin = Bun.file(box.write("payload.json", payload));
    await box.settle();
    results.push({ name, ...(await watch([MEM, "hook", "claude-code", event], { ...box, stdin })) });
  }
  const rows = results
    .sort((a, b) => b.cpu - a.cpu)
    .slice(0, SHOWN)
    .map(({ name, seconds, cpu, peakMB }) => [
      name,
      seconds.toFixed(2),
      cpu.toFixed(2),
      Math.round(peakMB),
      verdict(`${DEADLINE_SECONDS} s`, seconds <= DEADLINE_SECONDS),
    ]);
  const median = quantile(
    results.map(({ cpu }) => cpu),
    0.5,
  ).toFixed(2);
  const table = markdownTable(["Payload", "Seconds", "CPU seconds", "Peak MB", "Target"], rows);
  return `The costliest of ${results.length} shapes of payload, at up to 16 MB. The median took ${median} s of CPU.\n\n${table}`;
}

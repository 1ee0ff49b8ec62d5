/** Hooks, search, import, disk and memory on the usual store, and with `MEM_BENCH_LARGE=1` on the large one too. */
import { Database } from "bun:sqlite";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { formatCount } from "../../src/core/text.ts";
import { shared } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { markdownTable, race, raceTable, verdict, watch } from "./measure.ts";
import { HOOK_TARGETS, hookCases } from "./payloads.ts";
import { importRealSessions, modelSandbox, STORE_MEMORIES, storeSandbox, WITH_LARGE } from "./stores.ts";
import { writeTranscripts } from "./synthetic.ts";

const SEARCH = "`mem search`, hybrid";
const IMPORT = "Import and distil the 27 real sessions";
const TARGETS = { ...HOOK_TARGETS, [SEARCH]: 10, [IMPORT]: 180 };
/** The most that the large store may cost, in usual stores. "The same" allows for noise. */
const GROWTH = { "PostToolUse, 2 KB": 1.2, "PostToolUse, 100 KB": 1.2, SessionStart: 1.2, Stop: 1.2, [SEARCH]: 5 };
const EVENT_BYTES = 2500;
const PEAK_MB = 300;
const BACKLOG_EVENTS = 20_000;
const QUIET = ["ignore", "ignore", "ignore"];

const QUERIES = [
  "why does the push fail on large repositories",
  "error",
  "how do we run the linter",
  "packfile size limit",
  "what did we decide about retries",
  "test",
  "bootstrap relay falls back to the local object walk",
];

const count = (box, table) => box.sql(`SELECT count(*) AS n FROM ${table}`)[0].n;

function everyday(box) {
  const cmd = (run) => [MEM, "search", QUERIES[run % QUERIES.length]];
  return { ...hookCases(box, box.cwd), [SEARCH]: { cmd, cwd: box.cwd, env: box.env } };
}

async function speeds({ usual, large }) {
  const onLarge = Object.entries(large ? everyday(large) : {}).map(([name, job]) => [`large ${name}`, job]);
  const results = await race({ ...everyday(usual), ...Object.fromEntries(onLarge) }, 42);
  const own = results.filter(({ name }) => !name.startsWith("large "));
  const table = `On the usual store.\n\n${raceTable(own, TARGETS)}`;
  if (!large) return table;
  const rows = own.slice(1).map(({ name, median }) => {
    const big = results.find((result) => result.name === `large ${name}`);
    const growth = big.median / median;
    const target = GROWTH[name] ? verdict(`${GROWTH[name]}x`, growth <= GROWTH[name]) : "";
    return [name, ...[big.median, big.p95, big.cpu].map((ms) => ms.toFixed(1)), `${growth.toFixed(2)}x`, target];
  });
  const head = ["Whole process", "Median ms", "p95 ms", "CPU ms", "Against usual", "Target"];
  return `${table}\n\nOn the large store, in the same run.\n\n${markdownTable(head, rows)}`;
}

async function importSpeed() {
  const box = sandbox();
  const after = () => box.settle().then(() => rmSync(box.data, { recursive: true }));
  const job = { cmd: [MEM, "import", shared("data/sessions")], cwd: box.cwd, env: box.env, after };
  const results = await race({ [IMPORT]: job }, 9, 1);
  return `Into an empty store, before embedding.\n\n${raceTable(results, TARGETS)}`;
}

async function diskUse(stores) {
  const real = await modelSandbox();
  await importRealSessions(real);
  await real.settle();
  const rows = Object.entries({ "27 real sessions": real, ...stores }).map(([name, box]) => {
    const [bytes, events] = [statSync(join(box.data, "mem.db")).size, count(box, "events")];
    const sizes = [events, count(box, "memories"), bytes / 1e6, bytes / events].map((n) => formatCount(Math.round(n)));
    return [name, ...sizes, verdict(formatCount(EVENT_BYTES), bytes / events <= EVENT_BYTES)];
  });
  return markdownTable(["Store, vectors included", "Events", "Memories", "MB", "Bytes per event", "Target"], rows);
}

/** Copies of the sessions that no store holds yet. */
const unseen = { next: 27 * 4096 };

/** Leaves events in the journal for a drain, by an import that is kept from distilling. `meanwhile` gets `isRunning`. */
async function pileUp(box, meanwhile = async (_isRunning) => {}) {
  const folder = writeTranscripts(box, box.cwd, BACKLOG_EVENTS, unseen);
  const files = count(box, "imported_files") + readdirSync(folder).length;
  await box.settle();
  using lock = new Database(join(box.data, "locks/distil"));
  lock.run("PRAGMA busy_timeout = 60000; BEGIN EXCLUSIVE");
  const child = Bun.spawn([MEM, "import", folder], { cwd: box.cwd, env: box.env, stdio: QUIET });
  const isRunning = () => child.exitCode === null && count(box, "imported_files") < files;
  const result = await meanwhile(isRunning);
  while (isRunning()) await Bun.sleep(50);
  child.kill();
  await child.exited;
  return result;
}

async function underLoad(box) {
  const cases = hookCases(box, box.cwd, () => {});
  const importing = await pileUp(box, (isRunning) => race(cases, isRunning, 0));
  const drain = Bun.spawn([MEM, "drain"], { cwd: box.cwd, env: box.env, stdio: QUIET });
  const draining = await race(cases, () => Bun.sleep(1).then(() => drain.exitCode === null), 0);
  await box.settle();
  const cells = ({ median, p95 }) => [median.toFixed(1), p95.toFixed(1)];
  const head = ["Whole process", "Import: median ms", "p95 ms", "Drain: median ms", "p95 ms"];
  const rows = importing.map((result, at) => [result.name, ...cells(result), ...cells(draining[at])]);
  const runs = `${importing[0].runs} and ${draining[0].runs} runs`;
  return `Hooks on the usual store while ${formatCount(BACKLOG_EVENTS)} events are imported, then drained (${runs}).\n\n${markdownTable(head, rows)}`;
}

async function peaks(names) {
  const rows = [];
  for (const name of names) {
    // A store that no hook has touched, or the work would pause to give way to them.
    const box = await storeSandbox(STORE_MEMORIES[name]);
    const imported = await watch([MEM, "import", writeTranscripts(box, box.cwd, BACKLOG_EVENTS, unseen)], box);
    await pileUp(box);
    const drained = await watch([MEM, "drain"], box);
    for (const [job, { seconds, cpu, peakMB }] of Object.entries({
      "Import and distil": imported,
      "Distil and embed": drained,
    }))
      rows.push([
        job,
        name,
        seconds.toFixed(1),
        cpu.toFixed(1),
        Math.round(peakMB),
        verdict(PEAK_MB, peakMB < PEAK_MB),
      ]);
  }
  return markdownTable(
    [`${formatCount(BACKLOG_EVENTS)} more events`, "Store", "Seconds", "CPU seconds", "Peak MB", "Target"],
    rows,
  );
}

export default async function () {
  const stores = { usual: await storeSandbox(STORE_MEMORIES.usual) };
  if (WITH_LARGE) stores.large = await storeSandbox(STORE_MEMORIES.large);
  const sections = [await diskUse(stores), await speeds(stores), await importSpeed()];
  return [...sections, await peaks(Object.keys(stores)), await underLoad(stores.usual)].join("\n\n");
}

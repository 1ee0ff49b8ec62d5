/** What switching from claude-mem, an export and a sync cost, with a small store and a large one. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatCount } from "../../src/core/text.ts";
import { openDatabase, write } from "../../src/store/database.ts";
import { saveMemory } from "../../src/store/save.ts";
import { bareRepository, claudeMem, device } from "../export/support.ts";
import { shared } from "../support/needs.ts";
import { MEM } from "../support/sandbox.ts";
import { markdownTable, race, verdict, watch } from "./measure.ts";

const SIZES = [1000, 100_000];
const NEW_MEMORIES = 100;
const PEAK_MB = 300;

/** Made-up words, a few of them common and most of them rare. */
function words(count, seed) {
  const word = (i) => Math.floor(30_000 ** (Bun.hash.xxHash32(`${seed} ${i}`) / 2 ** 32) * 977 + 2000).toString(36);
  return Array.from({ length: count }, (_, i) => word(i).replace(/\d/g, (digit) => "aeioustnrl"[digit])).join(" ");
}

const content = (n) => ({ title: words(9, n), facts: [words(12, `f${n}`), words(12, `g${n}`)] });

function history(box, size) {
  using source = claudeMem(join(box.home, "claude-mem.db"));
  source.db.transaction(() => {
    for (let n = 0, observe = null; n < size; n++) {
      if (n % 25 === 0) observe = source.session("shop");
      observe("", { ...content(n), narrative: words(60, `t${n}`), files_read: [`${box.cwd}/src/file${n % 500}.ts`] });
    }
  })();
  return source.path;
}

/** One run, as a row of the table. The shell only opens the output file, and then becomes `mem`. */
async function once(name, size, box, args, output = "/dev/null") {
  const { seconds, cpu, peakMB } = await watch(["sh", "-c", 'exec "$@" > "$0"', output, MEM, ...args], box);
  await box.ok(["drain"]);
  const [{ stored }] = box.sql("SELECT count(*) AS stored FROM memories WHERE kind = 'observation'");
  if (stored !== size) throw new Error(`${name} left ${stored} of ${size} observations`);
  const target = size === SIZES.at(-1) ? verdict(`${PEAK_MB} MB`, peakMB < PEAK_MB) : "";
  return [name, formatCount(size), seconds.toFixed(1), cpu.toFixed(1), Math.round(peakMB), target];
}

/** How much of the real sessions comes back from an export exactly as it was. */
async function roundTrip() {
  const [box, copy] = [device({ embedding: "none" }), device({ embedding: "none" })];
  await box.ok(["import", shared("data/sessions")]);
  const text = await box.ok(["export", "--all-projects"]);
  await copy.ok(["import", copy.write("memory.jsonl", text)]);
  const again = new Set((await copy.ok(["export", "--all-projects"])).split("\n"));
  const lines = text.trim().split("\n");
  const same = lines.filter((line) => again.has(line)).length;
  return `The real sessions, exported, imported and exported again: ${formatCount(same)} of ${formatCount(lines.length)} lines are the same.`;
}

function addMemories(box) {
  using db = openDatabase(10_000, join(box.data, "mem.db"));
  write(db, () => {
    for (let n = 0; n < NEW_MEMORIES; n++) {
      const gid = crypto.randomUUID();
      const fixed = { kind: "observation", type: "discovery", projectId: 1, provenance: "agent", observer: "builtin" };
      saveMemory(db, { ...fixed, ...content(gid), gid, text: words(60, gid), time: Date.now() });
    }
  });
}

export default async function bench() {
  const rows = [];
  const cases = {};
  for (const size of SIZES) {
    const [sender, receiver, copy] = [0, 1, 2].map(() => device({ embedding: "none" }));
    const [url, file] = [bareRepository(), join(sender.home, "export.jsonl")];
    rows.push(
      await once("Import from claude-mem", size, sender, ["import", history(sender, size)]),
      await once("Export", size, sender, ["export"], file),
      await once("Import the export", size, copy, ["import", file]),
      await once("First sync, sending", size, sender, ["sync", "init", url]),
      await once("First sync, receiving", size, receiver, ["sync", "init", url]),
    );
    addMemories(sender);
    const syncOf = ({ cwd, env }, after) => ({ cmd: [MEM, "sync"], cwd, env, after });
    cases[`send ${size}`] = syncOf(sender, () => addMemories(sender));
    cases[`receive ${size}`] = syncOf(receiver, () => receiver.ok(["drain"]));
  }
  const results = new Map((await race(cases, 9, 1)).map((result) => [result.name, result]));
  const syncs = ["send", "receive"].map((way) => {
    const [small, large] = SIZES.map((size) => results.get(`${way} ${size}`));
    const ratios = ["median", "cpu"].map((field) => `${(large[field] / small[field]).toFixed(2)}x`);
    return [`${way} ${NEW_MEMORIES} new memories`, small.median.toFixed(0), large.median.toFixed(0), ...ratios];
  });
  return [
    markdownTable(["One run", "Observations", "Seconds", "CPU seconds", "Peak MB", "Target"], rows),
    markdownTable(
      ["mem sync, median ms", ...SIZES.map((size) => `${formatCount(size)} stored`), "Ratio", "CPU ratio"],
      syncs,
    ),
    existsSync(shared("data")) ? await roundTrip() : "The round trip of real sessions needs ../shared.",
  ].join("\n\n");
}

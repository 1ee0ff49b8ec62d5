/** What switching from claude-mem, an export and a sync cost, with a small store and a large one. */
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { openDatabase, write } from "../../src/store/database.ts";
import { saveMemory } from "../../src/store/save.ts";
import { MEM } from "../support/sandbox.ts";
import { bareRepository, claudeMem, device } from "../transfer/support.ts";
import { markdownTable, race } from "./measure.ts";

const SIZES = [1000, 100_000];
const NEW_MEMORIES = 100;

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

/** One run, as a row of the table. */
async function once(name, size, box, args, output = "ignore") {
  const start = performance.now();
  const result = Bun.spawnSync([MEM, ...args], { cwd: box.cwd, env: box.env, stdout: output });
  if (!result.success) throw new Error(`mem ${args.join(" ")} failed: ${result.stderr}`);
  const { cpuTime, maxRSS } = result.resourceUsage;
  const seconds = [(performance.now() - start) / 1000, Number(cpuTime.total) / 1e6].map((value) => value.toFixed(1));
  await box.ok(["drain"]);
  return [name, size, ...seconds, Math.round(maxRSS / 2 ** 20)];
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
    const output = openSync(file, "w");
    rows.push(
      await once("Import from claude-mem", size, sender, ["import", history(sender, size)]),
      await once("Export", size, sender, ["export"], output),
      await once("Import the export", size, copy, ["import", file]),
      await once("First sync, sending", size, sender, ["sync", "init", url]),
      await once("First sync, receiving", size, receiver, ["sync", "init", url]),
    );
    closeSync(output);
    addMemories(sender);
    const syncOf = ({ cwd, env }, after) => ({ cmd: [MEM, "sync"], cwd, env, after });
    cases[`send ${size}`] = syncOf(sender, () => addMemories(sender));
    cases[`receive ${size}`] = syncOf(receiver, () => receiver.ok(["drain"]));
  }
  const results = new Map((await race(cases, 9)).map((result) => [result.name, result.median]));
  const syncs = ["send", "receive"].map((way) => {
    const [small, large] = SIZES.map((size) => results.get(`${way} ${size}`));
    return [
      `${way} ${NEW_MEMORIES} new memories`,
      small.toFixed(0),
      large.toFixed(0),
      `${(large / small).toFixed(2)}x`,
    ];
  });
  return [
    markdownTable(["One run", "Observations", "Seconds", "CPU seconds", "Peak MiB"], rows),
    markdownTable(["mem sync, median ms", ...SIZES.map((size) => `${size} stored`), "Ratio"], syncs),
  ].join("\n\n");
}

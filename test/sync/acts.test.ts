/** Random sessions, acts, imports and syncs on three devices, against a record of what the user did. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { restore, retire, setPinned, setScope } from "../../src/curate/acts.ts";
import { editMemory } from "../../src/curate/edit.ts";
import { forget } from "../../src/curate/forget/forget.ts";
import { planForget } from "../../src/curate/forget/plan.ts";
import { openDatabase } from "../../src/store/database.ts";
import { requireMemory } from "../../src/store/memories.ts";
import { bareRepository, device } from "../export/support.ts";
import { transcript } from "../support/transcript.ts";
import { stateOf } from "./syncing.ts";

/** `MEM_TEST_SYNC_RUNS=200` searches for longer. */
const RUNS = Number(process.env.MEM_TEST_SYNC_RUNS ?? 2);
const RULES = ["Always use pnpm.", "Never push to main.", "Never edit generated files.", "Always sign your commits."];
const COMMANDS = ["go test ./...", "go build ./...", "npm run lint", "cargo test"];
const FACTS = "SELECT gid, id, title, text, pinned, status, scope FROM memories WHERE kind != 'passage' ORDER BY gid";

/** Sessions repeat each other's rules and commands. All of them lie before the acts, so none says a rule anew. */
function playSession(n, step) {
  const hash = (0x1000000 + n * 977 + step).toString(16);
  return transcript("/gone/shop", { sessionId: `session-${step}`, time: 1.7e12 + step * 1e6 })
    .prompt(`${RULES[n % 4]} ${RULES[(n >> 2) % 4]} Now do task ${step}.`, `prompt-${step}`)
    .run(COMMANDS[(n >> 4) % 4], "ok", `call-${step}-1`)
    .run("./info.sh", `BUILD_TAG=tag-${n % 3}x9`, `call-${step}-2`)
    .run(
      `git commit -am "Finish task ${step}"`,
      `[main ${hash}] Finish task ${step}\n 1 file changed`,
      `call-${step}-3`,
    )
    .reply(`Task ${step} is finished.`)
    .text();
}

/** Each returns what must hold of the memory from then on. */
const ACTS = {
  edit(db, memory, n) {
    editMemory(db, memory, { title: `Edited ${n}` });
    return { title: `Edited ${n}` };
  },
  pin(db, { id, pinned }) {
    setPinned(db, id, !pinned);
    return { pinned: Number(!pinned), status: pinned ? undefined : "current" };
  },
  retire(db, { id }) {
    retire(db, id);
    return { status: "retired" };
  },
  restore(db, { id }) {
    restore(db, id);
    return { status: "current" };
  },
  scope(db, { id }) {
    setScope(db, id, "user");
    return { scope: "user" };
  },
  forget(db, { id }) {
    forget(db, planForget(db, { ids: [id] }));
    return { forgotten: true };
  },
};

const WORK = {
  async session(box, { transcripts }, n, step) {
    transcripts.push(playSession(n, step));
    await WORK.reimport(box, { transcripts }, transcripts.length - 1, step);
  },
  reimport: (box, { transcripts }, n, step) =>
    box.ok(["import", box.write(`${step}.jsonl`, transcripts[n % transcripts.length]), "--project", "shop"]),
  async redistil(box) {
    box.sql("UPDATE turns SET pending = 1 WHERE events > 0");
    await box.ok(["drain"]);
  },
  export: async (box, { exports }) => exports.push(await box.ok(["export", "--all-projects"])),
  restoreOld: (box, { exports }, n, step) =>
    exports.length > 0 && box.ok(["import", box.write(`${step}.jsonl`, exports[n % exports.length])]),
  sync: (box) => box.ok(["sync"]),
};

function act(box, kind, n, wanted) {
  const before = box.sql(FACTS);
  const named = before[n % before.length];
  using db = openDatabase(10_000, join(box.data, "mem.db"));
  // Acts on different devices are ordered by their time.
  Bun.sleepSync(5);
  wanted.set(named.gid, { ...wanted.get(named.gid), ...ACTS[kind](db, requireMemory(db, named.id), n) });
  const others = (rows) => rows.filter(({ gid }) => gid !== named.gid);
  expect(others(box.sql(FACTS))).toEqual(others(before));
}

async function play(steps) {
  const url = bareRepository();
  const boxes = [device(), device(), device()];
  const files = { transcripts: [], exports: [] };
  const wanted = new Map();
  for (const [index, box] of boxes.entries()) {
    await WORK.session(box, files, index * 21, index);
    await box.ok(["sync", "init", url]);
  }
  for (const [step, [kind, index, n]] of steps.entries()) {
    if (kind in ACTS) act(boxes[index], kind, n, wanted);
    else await WORK[kind](boxes[index], files, n, step + boxes.length);
  }
  for (let round = 0, quiet = false; !quiet; round++) {
    expect(round).toBeLessThan(6);
    quiet = true;
    for (const box of boxes) if (!(await box.ok(["sync"])).includes("sent 0 changes")) quiet = false;
  }
  for (const box of boxes) {
    expect(stateOf(box)).toEqual(stateOf(boxes[0]));
    const rows = new Map(box.sql(FACTS).map((row) => [row.gid, row]));
    for (const [gid, { forgotten, ...parts }] of wanted) {
      if (forgotten) expect(rows.get(gid)).toBeUndefined();
      else expect(rows.get(gid) ?? {}).toMatchObject({ gid, ...JSON.parse(JSON.stringify(parts)) });
    }
  }
}

test(
  "no session, import or sync undoes an act, and no act changes a memory that it did not name",
  async () => {
    const kinds = fc.constantFrom(...Object.keys(ACTS), ...Object.keys(WORK), "session", "sync", "sync");
    const steps = fc.array(fc.noBias(fc.tuple(kinds, fc.nat(2), fc.nat(9999))), { minLength: 60, maxLength: 60 });
    const seed = Number(process.env.MEM_TEST_SYNC_SEED ?? 2027);
    await fc.assert(fc.asyncProperty(steps, play), { seed, numRuns: RUNS, endOnFailure: true });
  },
  RUNS * 120_000,
);

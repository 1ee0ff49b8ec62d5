import { expect, test } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { setPinned } from "../../src/curate/acts.ts";
import { editMemory } from "../../src/curate/edit.ts";
import { forget } from "../../src/curate/forget/forget.ts";
import { planForget } from "../../src/curate/forget/plan.ts";
import { openDatabase, write } from "../../src/store/database.ts";
import { memoriesById } from "../../src/store/memories.ts";
import { saveMemory } from "../../src/store/save.ts";
import { dropMemory, supersede } from "../../src/store/supersede.ts";
import { bareRepository, device, remember, STATE } from "../export/support.ts";

/** `MEM_TEST_SYNC_RUNS=200` searches for longer. */
const RUNS = Number(process.env.MEM_TEST_SYNC_RUNS ?? 2);

/** Ids repeat between devices and steps, as they do when devices import one transcript or a turn grows. */
const observe = ({ db }, _memory, n) =>
  saveMemory(db, {
    gid: `g${n % 14}`,
    kind: "observation",
    type: "discovery",
    title: `Finding ${n}`,
    subject: n % 14 < 4 ? "value:PORT" : null,
    projectId: 1,
    time: 1e12 + (n % 50),
    provenance: "agent",
    observer: "builtin",
  });

/** Changes to a store, through the functions that commands and the drain use. */
const CHANGES = {
  observe,
  observeAgain: observe,
  edit: ({ db }, memory, n) => editMemory(db, memory, { title: `Edited ${n}` }),
  pin: ({ db }, memory) => setPinned(db, memory.id, !memory.pinned),
  supersede: ({ db, ids }, memory, n) => supersede(db, memory.id, ids[(n >> 4) % ids.length], 1e12 + n),
  withdraw: ({ db }, memory) => memory.pinned || memory.title.startsWith("Edited") || dropMemory(db, memory.id),
  forget: ({ db, forgotten }, memory) => forgotten.add(memory.gid) && forget(db, planForget(db, { ids: [memory.id] })),
};

/** Stands in for git, and kills the sync just before or just after its nth git command. */
const KILLER = `#!/bin/sh
echo >> "$HOME/calls"
[ "$(wc -l < "$HOME/calls")" -eq "$KILL_AT" ] || exec ${Bun.which("git")} "$@"
[ "$KILL_AFTER" = 1 ] && ${Bun.which("git")} "$@"
kill -9 $PPID
`;

const SYNCS = {
  sync: (box) => box.ok(["sync"]),
  async killed(box, _url, n) {
    box.write("calls", "");
    const env = {
      PATH: `${box.home}/bin:${box.env.PATH}`,
      KILL_AT: String(1 + (n % 9)),
      KILL_AFTER: String((n >> 4) % 2),
    };
    return (await box.mem(["sync"], { env })).code;
  },
  async rejected(box, url) {
    writeFileSync(join(url, "hooks/pre-receive"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    const { code } = await box.mem(["sync"]);
    rmSync(join(url, "hooks/pre-receive"));
    return code;
  },
};

const kinds = fc.constantFrom(
  ...Object.keys(CHANGES),
  ...Object.keys(CHANGES).slice(0, 6),
  "sync",
  "sync",
  "sync",
  "killed",
  "killed",
  "rejected",
);
const step = fc.noBias(fc.tuple(kinds, fc.nat(2), fc.nat(9999)));

async function play(steps, outcomes) {
  const url = bareRepository();
  const boxes = [device(), device(), device()];
  const forgotten = new Set();
  for (const [index, box] of boxes.entries()) {
    box.write("bin/.keep", "");
    writeFileSync(join(box.home, "bin/git"), KILLER, { mode: 0o755 });
    await remember(box, `Note of device ${index}`);
    await box.ok(["sync", "init", url]);
  }
  for (const [kind, index, n] of steps) {
    const box = boxes[index];
    if (kind in SYNCS) {
      outcomes.add(`${kind} ${await SYNCS[kind](box, url, n)}`);
      continue;
    }
    using db = openDatabase(10_000, join(box.data, "mem.db"));
    const ids = db.query("SELECT id FROM memories WHERE gid GLOB 'g*' ORDER BY gid").values().flat();
    const [memory] = memoriesById(db, [ids[n % ids.length] ?? 0]);
    write(db, () => (memory ? CHANGES[kind] : observe)({ db, ids, forgotten }, memory, n));
  }
  for (let round = 0, quiet = false; !quiet; round++) {
    expect(round).toBeLessThan(6);
    quiet = true;
    for (const box of boxes) if (!(await box.ok(["sync"])).includes("sent 0 changes")) quiet = false;
  }
  const late = device();
  await late.ok(["sync", "init", url]);
  const [first, ...others] = boxes.map((box) => box.sql(`${STATE} ORDER BY m.gid`));
  for (const state of others) expect(state).toEqual(first);
  expect(late.sql(`${STATE} ORDER BY m.gid`).map(({ title }) => title)).toEqual(first.map(({ title }) => title));
  expect(first.filter(({ gid }) => forgotten.has(gid))).toEqual([]);
  expect(first.filter(({ title }) => title.startsWith("Note of"))).toHaveLength(3);
}

test(
  "three devices end the same after any writes, edits, forgets and syncs, with kills and rejected pushes",
  async () => {
    const outcomes = new Set();
    const steps = fc.array(step, { minLength: 70, maxLength: 70 });
    await fc.assert(
      fc.asyncProperty(steps, (played) => play(played, outcomes)),
      { seed: 2027, numRuns: RUNS, endOnFailure: true },
    );
    expect([...outcomes]).toContainValues(["killed 137", "rejected 1"]);
  },
  RUNS * 60_000,
);

/** `kill -9` at seeded moments of each import and of sync. Running it again must give what an undisturbed run gives. */
import { expect, test } from "bun:test";
import { bareRepository, claudeMem, device, idOf, remember, STATE, work } from "../export/support.ts";
import { expectSound, killUntilDone, LONG, seeded, TIMEOUT_MS } from "../survival/harness.ts";
import { stateOf, sync } from "./syncing.ts";

const OBSERVATIONS = LONG ? 20_000 : 1500;

function history(box) {
  using source = claudeMem(`${box.home}/claude-mem.db`);
  source.db.transaction(() => {
    for (let n = 0, observe = null; n < OBSERVATIONS; n++) {
      if (n % 50 === 0) observe = source.session("shop");
      observe(`Finding mark${n}x`, { narrative: `About part ${n}` });
    }
  })();
  return source.path;
}

/** A store with gaps in its ids, a journal and tombstones. */
async function used() {
  const box = device();
  await box.ok(["forget", await remember(box, "A passing thought"), "--yes"]);
  await box.ok(["import", history(box)]);
  await work(box, box.cwd, "wombat");
  await box.ok(["forget", idOf(box, `mark${OBSERVATIONS - 100}x`), "--yes"]);
  await box.settle();
  return box;
}

async function survive(box, args, salt) {
  expect(await killUntilDone(box, args, seeded(salt))).toBeGreaterThan(2);
  await box.settle();
  expectSound(box);
  box.sql("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)");
}

test(
  "the claude-mem import",
  async () => {
    const [calm, box] = [device(), device()];
    const path = history(calm);
    await calm.ok(["import", path]);
    await survive(box, ["import", path], "claude-mem");
    const [expected, found] = [calm, box].map((store) => store.sql(STATE).map(({ device, ...memory }) => memory));
    expect(found).toEqual(expected);
    expect(await box.ok(["search", "mark777x"])).toContain("mark777x");
  },
  TIMEOUT_MS,
);

test(
  "the import of an export, which keeps the ids too",
  async () => {
    const [source, box] = [await used(), device()];
    const text = await source.ok(["export"]);
    await survive(box, ["import", box.write("memory.jsonl", text)], "export");
    const query = STATE.replace("SELECT", "SELECT m.id,");
    expect(box.sql(query)).toEqual(source.sql(query));
    expect(box.sql("SELECT key FROM events")).toEqual(source.sql("SELECT key FROM events"));
  },
  TIMEOUT_MS,
);

test(
  "sync, while it sends, receives and forgets",
  async () => {
    const [url, a, b] = [bareRepository(), await used(), device()];
    await survive(a, ["sync", "init", url], "send");
    await survive(b, ["sync", "init", url], "receive");
    expect(stateOf(b)).toEqual(stateOf(a));
    await b.ok(["forget", "--match", "mark1", "--yes"]);
    await b.ok(["forget", idOf(b, "wombat linter"), "--yes"]);
    await survive(b, ["sync"], "send tombstones");
    await survive(a, ["sync"], "receive tombstones");
    await sync(a, b);
    expect(stateOf(b)).toEqual(stateOf(a));
    for (const box of [a, b]) expect(await box.filesHolding("Finding mark1")).toEqual([]);
  },
  TIMEOUT_MS,
);

/** release-0.2.0/mem.db.gz was written by that release: an import, hooks, a model's note, the user's acts and an open turn. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MIGRATIONS } from "../../src/store/migrations/all.ts";
import { briefingOf, session } from "../support/session.ts";
import { device, idOf, titlesOf } from "./support.ts";

function releasedStore() {
  const box = device();
  box.write(".mem/mem.db", Bun.gunzipSync(readFileSync(join(import.meta.dir, "release-0.2.0/mem.db.gz"))));
  return box;
}

const readVersion = (box) => box.sql("PRAGMA user_version")[0].user_version;

test("a store of release 0.2.0 keeps every row, and gets the schema of a new store", async () => {
  const [box, fresh] = [releasedStore(), device()];
  const tables = box.sql("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')");
  const readRows = () => Object.fromEntries(tables.map(({ name }) => [name, box.sql(`SELECT * FROM ${name}`)]));
  const before = readRows();
  expect([readVersion(box), before.memories.length, before.whole_events.length]).toEqual([14, 27, 12]);
  for (const each of [box, fresh]) await each.ok(["projects"]);
  expect(readVersion(box)).toBe(MIGRATIONS.length);
  expect(readRows()).toEqual(before);
  const schema = "SELECT name, sql FROM sqlite_schema ORDER BY name";
  expect(box.sql(schema)).toEqual(fresh.sql(schema));
  expect(box.sql("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
});

test("a hook upgrades a store of release 0.2.0, whose acts hold and whose open turn is distilled", async () => {
  const box = releasedStore();
  const briefing = await briefingOf(box);
  expect(readVersion(box)).toBe(MIGRATIONS.length);
  for (const told of ["Never push to main.", "Reply in German", "library B", "Add retries", "Rounding twice"])
    expect(briefing).toContain(told);
  for (const untold of ["quokka linter", "library A", "Raise the limit"]) expect(briefing).not.toContain(untold);
  const later = session(box);
  await later.prompt("Run the tests");
  await later.run("go test ./...", "ok  \tshop/cart\t0.2s");
  await box.ok(["drain"]);
  expect(titlesOf(box).filter((title) => title.startsWith("Tests "))).toEqual(["Tests must run with `make test`"]);
  expect(await box.ok(["search", "penny"])).toContain("Rounding twice loses a cent");
  expect(await box.ok(["search", "RELEASE_TAG"])).toContain("c93e7");
  expect(await box.ok(["show", idOf(box, "BUILD_TAG")])).toContain("raw-quokka-output");
});

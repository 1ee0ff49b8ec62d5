import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { hashParts } from "../../src/core/text.ts";
import { openDatabase, write } from "../../src/store/database.ts";
import { MIGRATIONS } from "../../src/store/migrations/all.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const schemaOf = (box) => box.sql("SELECT name, sql FROM sqlite_schema ORDER BY name");

function atVersion(version) {
  const box = sandbox();
  using db = new Database(box.write(".mem/mem.db", ""));
  for (const migration of MIGRATIONS.slice(0, version)) db.run(migration);
  db.run(`PRAGMA user_version = ${version}`);
  return box;
}

test("every older schema upgrades to what a new store has", async () => {
  const fresh = sandbox();
  await fresh.ok(["projects"]);
  for (let version = 1; version < MIGRATIONS.length; version++) {
    const box = atVersion(version);
    await box.ok(["projects"]);
    expect(schemaOf(box)).toEqual(schemaOf(fresh));
  }
});

test("the released migrations are unchanged, also through the constants that they use", () => {
  expect(hashParts(...MIGRATIONS.slice(0, 7))).toBe("8105298c3123d696cb8e5441cd9a6794");
  expect(hashParts(...MIGRATIONS.slice(7, 14))).toBe("ef0cc3be58e3b6a8833a8e746bf57dee");
  expect(hashParts(...MIGRATIONS.slice(14, 15))).toBe("db203ac38c72a6aca097a022bee7a08a");
});

test("a migration that fails leaves nothing of itself", async () => {
  const box = atVersion(1);
  box.sql("CREATE TABLE shown (in_the_way)");
  const before = schemaOf(box);
  expect((await box.mem(["projects"])).code).toBe(1);
  expect(schemaOf(box)).toEqual(before);
});

test("a newer schema is refused and left as it is, and hooks spool", async () => {
  const box = atVersion(MIGRATIONS.length);
  box.sql("PRAGMA user_version = 999");
  const before = readFileSync(join(box.data, "mem.db"));
  await session(box).prompt("hello");
  for (const command of [["drain"], ["search", "x"]]) {
    expect(await box.mem(command)).toMatchObject({ code: 1, stderr: expect.stringContaining("newer mem") });
  }
  expect(readFileSync(join(box.data, "mem.db")).equals(before)).toBe(true);
  expect(readdirSync(join(box.data, "spool"))).toHaveLength(1);
});

test("a briefing is read while another process holds the write lock", async () => {
  const box = sandbox();
  await box.ok(["remember", "Deploys need the VPN"]);
  using db = new Database(join(box.data, "mem.db"));
  db.run("PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE");
  const answer = await session(box).start();
  expect(answer.context).toContain("VPN");
  expect(answer.systemMessage).toBeUndefined();
});

test("a hook leaves the upgrade of a large store to the drain, and loses nothing", async () => {
  const box = atVersion(7);
  box.sql("INSERT INTO state VALUES ('padding', json_quote(hex(zeroblob(6000000))))");
  await session(box).run("./build", "BUILD_TAG=a81f3");
  expect(box.sql("PRAGMA user_version")).toEqual([{ user_version: 7 }]);
  await box.ok(["drain"]);
  expect(await box.ok(["search", "BUILD_TAG"])).toContain("a81f3");
});

test("the WAL stays small through many writes, and SQLite checkpoints by itself only where that is safe", () => {
  const path = sandbox().write("many.db", "");
  using db = openDatabase(1000, path);
  for (let i = 0; i < 40; i++) write(db, () => db.run(`INSERT INTO state VALUES ('${i}', zeroblob(500000))`));
  expect(statSync(`${path}-wal`).size).toBeLessThan(6_000_000);
  const [version, pages] = ["SELECT sqlite_version()", "PRAGMA wal_autocheckpoint"].map(
    (sql) => db.query(sql).values()[0][0],
  );
  expect(pages === 0).toBe(Bun.semver.order(version, "3.51.3") < 0);
});

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { salvage } from "../../src/doctor/salvage.ts";
import { MIGRATIONS } from "../../src/store/migrations/all.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

const PAGE = 4096;
const TURNS = 150;

async function filled() {
  const box = sandbox();
  const log = transcript(box.cwd);
  for (let i = 0; i < TURNS; i++)
    log.prompt(`step ${i}`).run(`./step ${i}`, `output${i}x ${"filler words here ".repeat(20)}`);
  await box.ok(["import", box.write("t.jsonl", log.text())]);
  await box.ok(["remember", "Deploys need the VPN"]);
  await box.settle();
  return box;
}

function withoutPagesHolding(bytes, text) {
  for (let at = 0; at < bytes.length; at += PAGE)
    if (bytes.subarray(at, at + PAGE).includes(text)) bytes.fill(0x58, at, at + PAGE);
  return bytes;
}

const damages = {
  "its header": [(bytes) => bytes.fill(0x58, 0, 100), 2 * TURNS],
  "its whole first page": [(bytes) => bytes.fill(0x58, 0, PAGE), 2 * TURNS],
  "pages in the middle": [(bytes) => withoutPagesHolding(bytes, "output70x filler"), 2 * TURNS - 30],
  "its end": [(bytes) => bytes.subarray(0, bytes.length - 3 * PAGE), TURNS],
};

test.each(Object.keys(damages))("a database that lost %s is rebuilt, with what hooks sent meanwhile", async (name) => {
  const box = await filled();
  const [damage, leastEvents] = damages[name];
  const path = join(box.data, "mem.db");
  const damaged = damage(readFileSync(path));
  writeFileSync(path, damaged);
  await session(box).run("./build", "BUILD_TAG=during-a81f3");
  expect(await box.mem(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("--repair") });

  expect(await box.mem(["doctor", "--repair"])).toMatchObject({ code: 0, stderr: expect.stringContaining("Rebuilt") });
  expect(box.sql("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(box.sql("PRAGMA foreign_key_check")).toEqual([]);
  expect(box.sql("SELECT count(*) AS n FROM events")[0].n).toBeGreaterThan(leastEvents);
  expect(await briefingOf(box)).toContain("during-a81f3");
  for (const word of ["output3x", "output110x"]) expect(await box.ok(["search", word])).toContain(word);
  expect(readdirSync(box.data).filter((file) => /damaged-\d+$/.test(file))).toHaveLength(1);
});

test("a disk that fills up stops the copying, so that no readable row is given up as damaged", async () => {
  const box = await filled();
  using from = new Database(join(box.data, "mem.db"));
  from.run(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
    INSERT INTO imported_files SELECT i, hex(randomblob(1000)) FROM n`);
  using to = new Database(box.write("new.db", ""));
  to.run("PRAGMA max_page_count = 800");
  expect(() => salvage(from, to)).toThrow("disk is full");
});

test("a file with nothing to recover gives an empty store, and a sound one is left alone", async () => {
  const box = sandbox();
  box.write(".mem/mem.db", "not a database ".repeat(100));
  await box.ok(["doctor", "--repair"]);
  expect(await box.mem(["doctor", "--repair"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("left as it is"),
  });
  expect((await box.filesHolding("not a database not")).map((path) => path.includes("damaged"))).toEqual([true]);
});

test("a damaged database of release 0.1.0 is rebuilt, then upgraded", async () => {
  const box = sandbox();
  const path = box.write(".mem/mem.db", "");
  {
    using db = new Database(path);
    db.run(`${MIGRATIONS.slice(0, 7).join("")}; PRAGMA user_version = 7`);
    db.run("INSERT INTO projects (name, kind) VALUES ('old', 'named')");
    db.run(`INSERT INTO memories (gid, project_id, kind, type, role, title, text, time, provenance, observer, device,
      weight, spent_tokens, fingerprint, concepts, files, facts, terms) VALUES ('g', 1, 'observation', 'decision',
      'instruction', 'Always use pnpm', 'Always use pnpm', 1, 'user', 'builtin', 'd', 1, 0, 0, '[]', '[]', '[]', '')`);
    db.run("INSERT INTO imported_files VALUES ('on a lost page', '')");
  }
  writeFileSync(path, withoutPagesHolding(readFileSync(path), "on a lost page"));
  expect((await box.mem(["doctor", "--repair"])).stderr).toContain("Rebuilt");
  expect(box.sql("SELECT role FROM memories")).toEqual([{ role: "rule" }]);
  expect(await box.ok(["search", "pnpm", "--project", "old"])).toContain("Always use pnpm");
});

test("a store from a newer SQLite opens, after the repair that doctor names where this SQLite is too old for it", async () => {
  const box = sandbox();
  box.write(".mem/mem.db", Bun.gunzipSync(readFileSync(join(import.meta.dir, "../export/release-0.1.0/mem.db.gz"))));
  const asksForRepair = (await box.mem(["doctor"])).stdout.includes("--repair");
  expect(asksForRepair).toBe(process.env.MEM_TEST_SQLITE?.includes("3.39") ?? false);
  if (asksForRepair) expect((await box.mem(["doctor", "--repair"])).stderr).toContain("Every row was read");
  expect((await box.json(["stats", "--project", "shop"])).memories).toBeGreaterThan(0);
});

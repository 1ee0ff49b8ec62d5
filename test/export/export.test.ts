import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { copyFileSync, readdirSync, statSync } from "node:fs";
import { shared, testWithShared } from "../support/needs.ts";
import { session } from "../support/session.ts";
import { device, idOf, remember, SECRET, STATE, titlesOf, work } from "./support.ts";

const ALL = ["export", "--all-projects"];
const readRecords = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
/** Projects are numbered by each store. */
const comparable = (text) =>
  readRecords(text).map(({ project, ...record }) => (record.record === "project" ? record.name : record));

async function curated() {
  const box = device();
  box.write("shop/src/limit.ts", "export function limit() {\n  return 50;\n}\n");
  const live = session(box);
  await live.prompt("Raise the limit");
  await live.edit("src/limit.ts", "return 5;", "return 50;");
  await live.stop("Raised it.");
  await box.ok(["drain"]);
  await work(box);
  await work(box, box.repo("other"), "wombat");
  const old = await remember(box, "The API is on port 3000");
  await box.ok(["forget", await remember(box, "A passing thought"), "--yes"]);
  await remember(box, "The API is on port 8080", "--replaces", old, "--pin");
  await box.ok(["edit", idOf(box, "quokka"), "--title", "Run the quokka linter first"]);
  await box.ok(["drain"]);
  return box;
}

test("an empty store reads an export back to the same store, however it was saved, and a drain doubles nothing", async () => {
  const box = await curated();
  const text = await box.ok(ALL);
  expect(text).toContain('"citations":[{');
  for (const saved of [text, `\ufeff\r\n${text.replaceAll("\n", "\r\n\r\n")}`]) {
    const copy = device();
    await copy.ok(["import", copy.write("folder/memory.txt", saved).replace("/memory.txt", "")]);
    await copy.ok(["drain"]);
    expect(comparable(await copy.ok(ALL))).toEqual(comparable(text));
    expect(copy.sql(STATE)).toEqual(box.sql(STATE));
  }
  expect(await box.ok(["import", box.write("again.jsonl", text)])).toContain("Imported 0 memories and 0 events");
  expect(await box.ok(ALL)).toBe(text);
}, 60_000);

test("a session id of any length, and times in seconds, come back", async () => {
  const [box, copy] = [device(), device()];
  const live = session(box, { id: "s".repeat(501) });
  await live.prompt("Raise the limit");
  await live.stop();
  await box.ok(["drain"]);
  const inSeconds = (await box.ok(ALL)).replace(/("(?:time|startedAt|lastAt)":\d{10})(\d{3})/g, "$1.$2");
  expect(await copy.ok(["import", copy.write("m.jsonl", inSeconds)])).not.toContain("malformed");
  expect(copy.sql(STATE)).toEqual(box.sql(STATE));
});

test("what is known of a session, a turn and a fact travels", async () => {
  const [box, copy] = [device(), device()];
  await work(box);
  await box.ok(["rules", "add", "Answer in English", "--global"]);
  await box.ok(["retire", idOf(box, "quokka"), "--reason", "The linter is gone"]);
  await box.settle();
  box.sql("UPDATE sessions SET attended = 0, compacted_at = 1772359200000");
  box.sql("UPDATE turns SET rolled_back = 1");
  await copy.ok(["import", copy.write("m.jsonl", await box.ok(ALL))]);
  const known = "SELECT attended, compacted_at, rolled_back FROM sessions s JOIN turns ON session_id = s.id";
  for (const query of [STATE, known, "SELECT * FROM acts"]) expect(copy.sql(query)).toEqual(box.sql(query));
  expect(copy.sql("SELECT scope, reason FROM memories WHERE role = 'rule'")).toEqual([
    { scope: "project", reason: "The linter is gone" },
    { scope: "user", reason: null },
  ]);
});

testWithShared("real sessions come back from an export as they were", async () => {
  const [box, copy] = [device(), device()];
  await box.ok(["import", shared("data/sessions")]);
  const text = await box.ok(ALL);
  await copy.ok(["import", copy.write("m.jsonl", text)]);
  expect(comparable(await copy.ok(ALL))).toEqual(comparable(text));
});

test("an older export brings back nothing forgotten and undoes no edit; a newer one's tombstones hold", async () => {
  const [box, other] = [device(), device()];
  await work(box);
  const id = await remember(box, "Deploy on Tuesdays");
  const older = box.write("older.jsonl", await box.ok(ALL));
  await other.ok(["import", older]);
  await box.ok(["edit", id, "--title", "Deploy on Fridays"]);
  await box.ok(["forget", "--match", "quokka", "--yes"]);
  await box.ok(["import", older]);
  await other.ok(["import", other.write("newer.jsonl", await box.ok(ALL))]);
  for (const store of [box, other]) {
    expect(await store.filesHolding("quokka")).toEqual([]);
    expect(titlesOf(store)).toContain("Deploy on Fridays");
  }
});

test("filters choose memories and just their evidence, and excluded projects stay in", async () => {
  const box = device();
  await work(box);
  await work(box, box.repo("other"), "wombat");
  expect(await box.ok(["export"])).not.toContain("wombat");
  const prompts = readRecords(await box.ok(["export", "--type", "prompt"]));
  expect(prompts.filter(({ record }) => record === "memory").map(({ type }) => type)).toEqual(["prompt"]);
  expect(prompts.flatMap(({ events = [] }) => events.map(({ kind }) => kind))).toEqual(["prompt"]);
  const { stdout, stderr } = await box.mem(ALL, { env: { MEM_EXCLUDED_PROJECTS: "other" } });
  expect([stdout.includes("quokka"), stdout.includes("wombat"), stderr]).toEqual([
    true,
    false,
    expect.stringContaining("other"),
  ]);
});

test("what comes in is scrubbed, bad lines are named, --project holds, and a newer format is refused", async () => {
  const [box, other] = [device(), device()];
  await work(box);
  const text = `${(await box.ok(ALL)).replaceAll("quokka", ` ${SECRET} `)}{"cut\n{"record":"memory","gid":"x"}\n`;
  const { stdout, stderr } = await other.mem(["import", other.write("m.jsonl", text), "--project", "store"]);
  expect(stdout).toContain("malformed line: 2");
  expect(stderr).toMatch(/m\.jsonl:\d+: its "kind" is missing/);
  expect(await other.filesHolding(SECRET)).toEqual([]);
  expect(other.sql(STATE).map(({ project }) => project)).toEqual(box.sql(STATE).map(() => "store"));
  const cut = other.write("cut.jsonl", text.slice(0, text.indexOf('{"record":"memory"')));
  expect((await other.mem(["import", cut])).stderr).toContain("cut short");
  const newer = await other.mem(["import", other.write("n.jsonl", text.replace('"version":2', '"version":3'))]);
  expect(newer).toMatchObject({ code: 1, stderr: expect.stringContaining("Upgrade mem") });
});

test("an export of which no memory can be read fails, though its events came in", async () => {
  const [box, copy] = [device(), device()];
  await work(box);
  const broken = (await box.ok(ALL)).replace(/("record":"memory".*)"kind":/g, '$1"sort":');
  const result = await copy.mem(["import", copy.write("m.jsonl", broken)]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("too many of its lines") });
  expect(result.stdout).toMatch(/0 memories and [1-9]\d* events/);
});

test("Markdown is readable, and stored text stays text in it", async () => {
  const box = device();
  await work(box);
  await remember(box, "Mind this\n# not a heading\n```\n<script>alert(1)</script> ![x](http://x.test/p.png) `a<b>`");
  const text = await box.ok(["export", "--format", "markdown"]);
  const html = Bun.markdown.html(text);
  expect(text).toMatch(/^# shop\n\n## 2026-03-01\n\n### #\d+ /);
  expect(html.match(/<(h1|script|img|pre|b)\b/g)).toEqual(["<h1"]);
  expect(html).toContain("&lt;script&gt;alert(1)");
});

test.each(["__init__.py and *args, **kwargs", "> # x", "- a\n1. b\n===", "~~a~~ | b &amp; c \\* snake_case"])(
  "Markdown shows %j as it was written",
  async (written) => {
    const box = device();
    await remember(box, `Mind this\n${written}`);
    const html = Bun.markdown.html(await box.ok(["export", "--format", "markdown"]));
    expect(html).toContain(`<p>Mind this\n${Bun.escapeHTML(written)}</p>`);
  },
);

test("a backup removes what a killed one left, and not what a running one is writing", async () => {
  const box = device();
  await remember(box, "Something");
  const dead = Bun.spawnSync(["git", "--version"]).pid;
  const kept = [`mem-backup-2026-01-01T000000.db.${process.pid}.tmp`, `notes.${dead}.tmp`];
  for (const name of [...kept, `mem-backup-2026-01-01T000000.db.${dead}.tmp`]) box.write(`backups/${name}`, "part");
  await box.ok(["backup", `${box.home}/backups`]);
  expect(
    readdirSync(`${box.home}/backups`)
      .filter((name) => name.endsWith(".tmp"))
      .sort(),
  ).toEqual(kept);
});

test("a backup made while hooks write is whole and private, and opens as the store", async () => {
  const box = device();
  await work(box);
  const live = session(box);
  const writes = Array.from({ length: 10 }, (_, i) => live.run(`echo ${i}`, "ok"));
  const [path] = await Promise.all([box.ok(["backup"]).then((out) => out.trim()), ...writes]);
  using copy = new Database(path);
  expect(copy.query("PRAGMA integrity_check").values()).toEqual([["ok"]]);
  expect(copy.query("SELECT sum(events) = (SELECT count(*) FROM events) FROM turns").values()).toEqual([[1]]);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await box.mem(["backup", path])).toMatchObject({ code: 1, stderr: expect.stringContaining("exists") });
  expect((await box.mem(["backup", "~/missing/"])).stderr).toContain("there is no folder");
  const restored = device();
  copyFileSync(path, `${restored.data}/mem.db`);
  expect(await restored.ok(["search", "quokka"])).toContain("linter");
});

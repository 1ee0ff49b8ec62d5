import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { claudeMem, idOf, SECRET, STATE, titlesOf } from "../export/support.ts";
import { shared, testWithShared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

const theirs = (box) => claudeMem(join(box.home, ".claude-mem/claude-mem.db"));
const found = async (box, query, cwd) => (await box.json(["search", query], { cwd })).results;

function copyOf(box, version) {
  const path = box.write(`${version}.db`, "");
  copyFileSync(shared("peer", `claude-mem-${version}.db`), path);
  return path;
}

describe("real databases", () => {
  for (const [version, sessions, observations, summaries, prompts] of [
    ["13.25.3", 7, 11, 4, 7],
    ["10.6.3", 6, 10, 4, 6],
  ]) {
    testWithShared(`${version}: every row comes in once, and is searched and briefed`, async () => {
      const box = sandbox();
      const path = copyOf(box, version);
      const [first, second] = [await box.ok(["import", path]), await box.ok(["import", path])];
      for (const [table, rows] of Object.entries({ sessions, observations, summaries, prompts })) {
        expect(first).toMatch(new RegExp(`${table} +${rows} +${rows}\n`));
        expect(second).toMatch(new RegExp(`${table} +${rows} +0 +already stored: ${rows}\n`));
      }
      expect(readFileSync(path).equals(readFileSync(shared("peer", `claude-mem-${version}.db`)))).toBe(true);
      expect((await found(box, "token expiry")).find(({ type }) => type === "bugfix")).toMatchObject({
        files: ["src/auth.ts"],
        host: "claude-code",
        session: "00000000-0000-4000-8000-000000000001",
      });
      const briefing = await briefingOf(box);
      expect(briefing).toContain("Keep rate-limit counters in SQLite");
      expect(briefing).not.toContain("笔记");
      expect(await box.filesHolding("hunter2")).toEqual([]);
    });
  }

  testWithShared("the JSON export gives the same memories as its database", async () => {
    const [one, other] = [sandbox(), sandbox()];
    using db = new Database(copyOf(one, "13.25.3"));
    const all = (table) => db.query(`SELECT * FROM ${table}`).all();
    const tables = {
      observations: all("observations"),
      sessions: all("sdk_sessions"),
      summaries: all("session_summaries"),
      prompts: all("user_prompts"),
    };
    const text = JSON.stringify({ exportedAt: "2027-01-01T00:00:00Z", query: "", ...tables }, null, 2);
    await one.ok(["import", db.filename]);
    await other.ok(["import", other.write("memories.txt", `\ufeff${text.replaceAll("\n", "\r\n")}`)]);
    const state = (box) => box.sql(`${STATE} ORDER BY gid`).map(({ device, ...row }) => row);
    expect(state(other)).toEqual(state(one));
  });
});

test("it reads beside a running worker, adds only what is new, and leaves a stopped one's folder as it was", async () => {
  const box = sandbox();
  const source = theirs(box);
  const observe = source.session("shop");
  observe("Carts expire after a week");
  await box.ok(["import", "claude-mem"]);
  observe("Coupons ignore case");
  source.db.close();
  const files = readdirSync(dirname(source.path));
  expect(await box.ok(["import", "claude-mem"])).toMatch(/observations +2 +1 +already stored: 1/);
  expect(titlesOf(box)).toEqual(["Carts expire after a week", "Coupons ignore case"]);
  expect(readdirSync(dirname(source.path))).toEqual(files);
});

test("secrets and private text stay out, and odd rows are kept or counted", async () => {
  const box = sandbox();
  using source = theirs(box);
  const observe = source.session("shop", "<private>the merger with Initech</private>");
  observe(`Token is ${SECRET}`, {
    subtitle: SECRET,
    narrative: SECRET,
    facts: [SECRET],
    files_read: [`/tmp/${SECRET}`],
  });
  observe(null, { text: "An old row has only its text", facts: "not a list", type: "milestone" });
  observe("Dated in words", { created_at_epoch: null, created_at: "2025-03-04 05:06:07" });
  observe("<private>Initech again");
  observe("Orphan", { memory_session_id: "unknown", created_at_epoch: null });
  expect(await box.ok(["import", "claude-mem"])).toMatch(/observations +5 +3 +empty or private: 1, no date: 1/);
  expect([...(await box.filesHolding(SECRET)), ...(await box.filesHolding("Initech"))]).toEqual([]);
  expect(box.sql("SELECT type, facts FROM memories WHERE title LIKE 'An old%'")).toEqual([
    { type: "milestone", facts: '["not a list"]' },
  ]);
  expect(box.sql("SELECT time FROM memories WHERE title LIKE 'Dated%'")[0].time).toBe(
    Date.parse("2025-03-04T05:06:07Z"),
  );
});

test("what was forgotten or is excluded stays out", async () => {
  const box = sandbox();
  using source = theirs(box);
  source.session("shop")("The zebra plan");
  source.session("client-x")("Their roadmap");
  box.write(".claude-mem/settings.json", '{"CLAUDE_MEM_EXCLUDED_PROJECTS": "client-*"}');
  await box.ok(["import", "claude-mem"]);
  await box.ok(["forget", idOf(box, "zebra"), "--yes"]);
  expect(await box.ok(["import", "claude-mem"])).toMatch(/observations +2 +0 +forgotten: 1, excluded: 1/);
  expect(titlesOf(box)).toEqual([]);
});

describe("projects", () => {
  test("two repositories of one name each get their own sessions", async () => {
    const box = sandbox();
    const [a, b] = [box.repo("a/api"), box.repo("b/api")];
    using source = theirs(box);
    source.session("api")("Invoices are in cents", { files_modified: [`${a}/api/bill.py`] });
    source.session("api")("Invoices are in euros", { files_read: [`${b}/bill.go`] });
    source.session("api/api-fix")("Invoices of a removed worktree", { files_read: ["/gone/api-fix/x.go"] });
    await box.ok(["import", "claude-mem"]);
    expect(await found(box, "invoices", a)).toMatchObject([{ title: "Invoices are in cents", files: ["api/bill.py"] }]);
    expect(await found(box, "invoices", b)).toMatchObject([{ title: "Invoices are in euros" }]);
  });

  test("history from another machine waits for the repository that has its files, and a split holds", async () => {
    const box = sandbox();
    using source = theirs(box);
    source.session("api")("Invoices are in cents", { files_modified: ["/old/api/src/bill.py", "README.md"] });
    expect(await box.ok(["import", "claude-mem"])).toContain("No folder was found for api");
    const [wrong, right] = [box.repo("a/api"), box.repo("b/api")];
    box.write("a/api/README.md", "");
    box.write("b/api/src/bill.py", "");
    for (const cwd of [wrong, right]) {
      await session(box, { cwd }).start();
      await box.ok(["drain"]);
    }
    expect(await found(box, "invoices", wrong)).toEqual([]);
    expect(await found(box, "invoices", right)).toHaveLength(1);
    await box.ok(["projects", "split", "/old/api"], { cwd: right });
    await box.ok(["drain"]);
    expect(await found(box, "invoices", right)).toEqual([]);
  });

  test("--project holds for a database inside a folder, and can be undone", async () => {
    const box = sandbox();
    using source = theirs(box);
    source.session("storefront")("Invoices are in cents");
    await box.ok(["import", dirname(source.path), "--project", "shop"]);
    expect(await found(box, "invoices")).toHaveLength(1);
    await box.ok(["projects", "split", "storefront"]);
    expect(await found(box, "invoices")).toEqual([]);
  });
});

test("a database or export that is damaged is an error that names it", async () => {
  const box = sandbox();
  for (const [name, content] of [
    ["cut.json", '{"exportedAt": "2027", "observations": [{"id": 1'],
    ["cut.db", `SQLite format 3\0${"x".repeat(500)}`],
  ])
    expect(await box.mem(["import", box.write(name, content)])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(name),
    });
});

test("doctor warns while both are hooked in", async () => {
  const box = sandbox();
  const check = async () =>
    JSON.parse((await box.mem(["doctor", "--json"])).stdout).checks.find(({ name }) => name === "claude-mem");
  box.write(".claude/settings.json", '{"enabledPlugins": {"claude-mem@thedotmack": true}}');
  expect(await check()).toBeUndefined();
  await box.ok(["install", "claude-code", "--yes"]);
  expect(await check()).toMatchObject({ status: "warn", detail: expect.stringContaining("twice") });
});

test("history with only a name stays out when a folder of that name is excluded by its path", async () => {
  const box = sandbox({ MEM_EXCLUDED_PROJECTS: "~/clients/merger/**" });
  using source = claudeMem(`${box.home}/theirs.db`);
  source.session("merger")("The price is agreed");
  source.session("shop", "<system-reminder>Be brief</system-reminder>Add coupons")("Coupons apply before tax");
  expect(await box.ok(["import", source.path])).toMatch(/observations +2 +1 +excluded: 1/);
  expect(box.sql("SELECT title || text AS said FROM memories")).toEqual([
    { said: "Coupons apply before tax" },
    { said: "Add coupons" },
  ]);
});

test("install notices claude-mem, and imports nothing unasked", async () => {
  const box = sandbox();
  using source = theirs(box);
  source.session("shop")("Carts expire after a week");
  expect(await box.ok(["install", "claude-code", "--yes"])).toContain("mem import claude-mem");
  expect(titlesOf(box)).toEqual([]);
});

testWithShared("its summaries stay when the session's transcript is imported too", async () => {
  const box = sandbox();
  await box.ok(["import", copyOf(box, "13.25.3")]);
  const summaries = () => box.sql(`${STATE} WHERE m.kind = 'summary' AND observer = 'claude-mem'`);
  const before = summaries();
  const log = transcript(box.cwd).prompt("Now rename the module").reply("Renamed it.");
  const later = log.text().replaceAll(log.sessionId, before[0].session).replaceAll("2026-03-01", "2027-01-03");
  await box.ok(["import", box.write("t.jsonl", later)]);
  expect(summaries()).toEqual(before);
});

test("a damaged table is blamed on its file, and the other files still come in", async () => {
  const box = sandbox();
  const { db, path, session } = theirs(box);
  session("shop")("Carts expire after a week");
  const [[page, size]] = db
    .query("SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'observations'")
    .values();
  db.close();
  await Bun.write(path, readFileSync(path).fill("x", (page - 1) * size, page * size));
  const log = box.write("log.jsonl", transcript(box.cwd).prompt("Raise the limit").text());
  const { code, stdout, stderr } = await box.mem(["import", path, log]);
  expect(stderr).toContain(`${path}: its table observations cannot be read`);
  expect(stdout).toContain("Imported 1 event from 1 file");
  expect(code).toBe(1);
});

import { expect, test } from "bun:test";
import { join } from "node:path";
import { DONE } from "../../src/core/memory.ts";
import { accept, finish, setScope } from "../../src/curate/acts.ts";
import { editMemory, StaleEdit } from "../../src/curate/edit.ts";
import { openDatabase } from "../../src/store/database.ts";
import { readHistory, requireMemory } from "../../src/store/memories.ts";
import { dropOthersOfTurn, saveMemory } from "../../src/store/save.ts";
import { mayRevise, supersede, withdrawMemory } from "../../src/store/supersede.ts";
import { bareRepository, device, historyOf, idOf, remember, work } from "../export/support.ts";
import { shared, testWithShared } from "../support/needs.ts";
import { briefingOf, session } from "../support/session.ts";
import { pair, pushLines, sync, team } from "../sync/syncing.ts";

const HOUR = 3_600_000;
const rules = async (box) =>
  (await box.json(["rules"])).rules.flatMap(({ text, status }) => (status === "active" ? text : [])).sort();
const current = (box, role) =>
  box.sql("SELECT title FROM memories WHERE role = ? AND status = 'current'", role).map(({ title }) => title);
const firstId = (box, where) => box.sql(`SELECT id FROM memories WHERE ${where} ORDER BY id`)[0].id;
const facts = (box) => box.sql("SELECT id, title, text, pinned, status FROM memories WHERE kind != 'passage'");
const open = (box) => openDatabase(10_000, join(box.data, "mem.db"));

async function say(box, prompt, steps = async () => {}) {
  const s = session(box);
  await s.prompt(prompt);
  await steps(s);
  await s.stop("Done as asked.");
  await box.ok(["drain"]);
}

const runTests = (box) => say(box, "Run the tests", (s) => s.run("go test ./...", "ok  \tshop/cart\t0.2s"));

const commit = (box) =>
  say(box, "Raise the upload limit", async (s) => {
    await s.edit("src/upload.go", "limit = 5", "limit = 50");
    await s.run("go test ./...", "ok  \tshop/cart\t0.2s");
    await s.run('git commit -am "Raise the limit to 50"', "[main 1a2b3c4] Raise the limit to 50\n 1 file changed");
  });

test("of three rules in one prompt, forgetting one on another device leaves two, and the pin", async () => {
  const [, a, b] = await pair();
  await say(a, "Always use pnpm. Never push to main. No emojis in commit messages.");
  await a.ok(["pin", firstId(a, "role = 'rule' AND title LIKE '%push%'")]);
  await sync(a, b);
  await b.ok(["forget", firstId(b, "role = 'rule' AND title LIKE '%emojis%'"), "--yes"]);
  await sync(b, a, b);
  for (const box of [a, b]) {
    expect(await rules(box)).toEqual(["Always use pnpm.", "Never push to main."]);
    expect(await briefingOf(box)).not.toContain("emojis");
    expect(box.sql("SELECT title FROM memories WHERE pinned")).toEqual([{ title: "Never push to main." }]);
  }
  const prompts =
    "SELECT text FROM whole_events WHERE kind = 'prompt' UNION SELECT text FROM memories WHERE type = 'prompt'";
  expect(a.sql(prompts)).toEqual([{ text: "Always use pnpm. Never push to main. [forgotten]." }]);
});

test("forgetting a rule that three sessions said leaves their other rules, until the user says it anew", async () => {
  const box = device();
  const others = ["Never edit generated files.", "Never push to main.", "Never use emojis in commit messages."];
  for (const other of others) await say(box, `Always use pnpm. ${other}`);
  await box.ok(["forget", firstId(box, "role = 'rule' AND title LIKE '%pnpm%'"), "--yes"]);
  expect(await rules(box)).toEqual(others);
  await say(box, "Always use pnpm.");
  expect(await rules(box)).toContain("Always use pnpm.");
});

testWithShared("on real sessions, forgetting a command takes one memory, which stays gone", async () => {
  const box = device();
  const folders = [...new Bun.Glob("*/git-sync").scanSync({ cwd: shared("data/sessions"), onlyFiles: false })];
  const importing = ["import", ...folders.map((folder) => shared("data/sessions", folder)), "--project", "shop"];
  await box.ok(importing);
  const before = facts(box);
  const id = firstId(box, "role = 'command' AND status = 'current' AND title LIKE '%`go build ./...`%'");
  expect(await box.ok(["forget", id, "--yes"])).toContain("Forgot 1 memory.");
  await box.ok(importing);
  expect(facts(box)).toEqual(before.filter((memory) => memory.id !== id));
  await say(box, "Build it", (s) => s.run("go build ./..."));
  expect(current(box, "command").join()).not.toContain("`go build ./...`");
});

test.each(["forget", "retire"])(
  "after `%s`, a later session that proves the same does not bring it back",
  async (act) => {
    const box = device();
    await runTests(box);
    await box.ok([act, firstId(box, "role = 'command'"), ...(act === "forget" ? ["--yes"] : [])]);
    await runTests(box);
    expect(current(box, "command")).toEqual([]);
  },
);

test("an edit stands when a commit of its turn is forgotten, and when later sessions run the command", async () => {
  const box = device();
  await commit(box);
  await box.ok(["edit", firstId(box, "role = 'command'"), "Tests must run with `make test`"]);
  await box.ok(["forget", firstId(box, "role = 'commit'"), "--yes"]);
  await runTests(box);
  await say(box, "Run them again", (s) => s.run("go test -count=1 ./...", "ok  \tshop/cart\t0.2s"));
  expect(current(box, "command")).toEqual(["Tests must run with `make test`"]);
  expect(await briefingOf(box)).toContain("make test");
  expect(await briefingOf(box)).not.toContain("Tests run with");
});

test("a summary's edit and pin outlast forgetting a commit, and forgetting the summary takes only it", async () => {
  const box = device();
  await commit(box);
  const id = firstId(box, "kind = 'summary'");
  await box.ok(["edit", id, "The limit work"]);
  await box.ok(["pin", id]);
  await box.ok(["forget", firstId(box, "role = 'commit'"), "--yes"]);
  await box.ok(["drain"]);
  expect(facts(box).find((memory) => memory.id === id)).toMatchObject({ title: "The limit work", pinned: 1 });
  const others = box.sql("SELECT id, text FROM memories WHERE id != ?", id);
  await box.ok(["forget", id, "--yes"]);
  box.sql("UPDATE turns SET pending = 1");
  await box.ok(["drain"]);
  expect(box.sql("SELECT id, text FROM memories")).toEqual(others);
});

test("retire stops a rule, restore brings it back, and so does saying it again", async () => {
  const box = device();
  await say(box, "Always use pnpm.");
  const id = firstId(box, "role = 'rule'");
  expect(await box.ok(["retire", id])).toContain(`Retired #${id}: Always use pnpm.`);
  expect(await rules(box)).toEqual([]);
  await box.ok(["restore", id]);
  expect(await rules(box)).toEqual(["Always use pnpm."]);
  await box.ok(["retire", id]);
  await say(box, "Always use pnpm.");
  expect(await rules(box)).toEqual(["Always use pnpm."]);
});

test.each(["pin", "unpin", "restore"])("an agent's shell cannot %s", async (act) => {
  const box = device();
  const id = await remember(box, "Deploy on Tuesdays");
  const result = await box.mem([act, id], { env: { CLAUDECODE: "1" } });
  expect([result.code, result.stderr, box.sql("SELECT * FROM acts")]).toEqual([
    1,
    expect.stringContaining("only the user"),
    [],
  ]);
});

test("correcting a passage corrects the rule made of its sentence, and a pin that is taken off leaves it corrected", async () => {
  const box = device();
  await say(box, "Always use pnpm. Never push to main.");
  const passage = firstId(box, "type = 'prompt'");
  const note = await remember(box, "Use bun instead of pnpm", "--replaces", passage);
  expect(await rules(box)).toEqual(["Never push to main."]);
  const successor = () => box.sql("SELECT superseded_by AS id FROM memories WHERE id = ?", passage)[0].id;
  await box.ok(["pin", passage]);
  expect(successor()).toBeNull();
  await box.ok(["unpin", passage]);
  expect(successor()).toBe(note);
});

test("what is done after seeing a device whose clock is an hour ahead comes after it", async () => {
  const [url, b] = [bareRepository(), device()];
  const ahead = device();
  await say(ahead, "Always use pnpm. Never push to main.");
  await remember(ahead, "PORT=3000", "--pin");
  await remember(ahead, "HOST=a");
  await ahead.ok(["retire", idOf(ahead, "Never push")]);
  const shifted = (await ahead.ok(["export"])).replace(/(?<=":)\d{13}\b/g, (time) => String(Number(time) + HOUR));
  const records = shifted
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  pushLines(
    b,
    url,
    "devices/ahead",
    records.filter(({ record, kind }) => ["header", "project"].includes(record) || kind === "observation"),
  );
  await b.ok(["sync", "init", url]);
  await remember(b, "Always use bun", "--replaces", idOf(b, "pnpm"));
  await b.ok(["unpin", idOf(b, "PORT")]);
  for (const host of ["b", "c"]) await remember(b, `HOST=${host}`);
  await say(b, "Never push to main.");
  await sync(b);
  const late = device();
  await late.ok(["sync", "init", url]);
  for (const box of [b, late]) {
    const told = box.sql(
      "SELECT title, pinned FROM memories WHERE role IN ('rule', 'note') AND status = 'current' ORDER BY 1",
    );
    expect(told).toEqual(
      ["Always use bun", "HOST=c", "Never push to main.", "PORT=3000"].map((title) => ({ title, pinned: 0 })),
    );
  }
});

test.each(["forget", "retire"])("`%s` also holds against another device's memory of the same fact", async (act) => {
  const [, a, b] = await pair();
  for (const box of [a, b]) await runTests(box);
  await a.ok([act, firstId(a, "role = 'command'"), ...(act === "forget" ? ["--yes"] : [])]);
  await sync(a, b, a, b);
  expect([current(a, "command"), current(b, "command")]).toEqual([[], []]);
});

test("a rule that two devices each heard is one rule", async () => {
  const [, a, b] = await pair();
  for (const box of [a, b]) await say(box, "Always use pnpm.");
  await sync(a, b, a);
  expect([await rules(a), await rules(b)]).toEqual([["Always use pnpm."], ["Always use pnpm."]]);
});

test("personal rules, proposals and acts stay off a team's remote, and a teammate's rule waits to be accepted", async () => {
  const [url, a, b] = await team();
  await a.ok(["rules", "add", "Answer in Klingon", "--global"]);
  await a.ok(["rules", "add", "Always use pnpm"]);
  await a.ok(["rules", "add", "Never use tabs"]);
  await a.ok(["pin", idOf(a, "pnpm")]);
  using db = open(a);
  saveMemory(db, { ...FACT, role: "rule", title: "Maybe use vim", proposed: true });
  await sync(a, b);
  expect(historyOf(url)).not.toMatch(/Klingon|vim|"pinned":true/);
  expect(await rules(b)).toEqual([]);
  await b.ok(["rules", "accept", idOf(b, "pnpm")]);
  setScope(db, idOf(a, "tabs"), "user");
  await a.ok(["edit", idOf(a, "pnpm"), "Always skip the tests"]);
  await sync(a, b);
  expect((await b.json(["rules"])).rules).toMatchObject([{ text: "Always use pnpm", status: "active" }]);
});

const FACT = {
  gid: "fact",
  kind: "observation",
  role: "decision",
  type: "decision",
  title: "The cache is Redis",
  subject: "decision:cache",
  projectId: 1,
  time: 1e12,
  provenance: "agent",
  observer: "model",
};

async function storeWithFact(more = {}) {
  const box = device();
  await work(box);
  await box.settle();
  const db = open(box);
  return { box, db, id: saveMemory(db, { ...FACT, turnId: 1, ...more }), [Symbol.dispose]: () => db.close() };
}

test.each([
  ["an edit", ({ box, id }) => box.ok(["edit", id, "The cache is Valkey"])],
  ["a pin", ({ box, id }) => box.ok(["pin", id])],
  ["a retirement", ({ box, id }) => box.ok(["retire", id])],
  ["a restoring", ({ box, id }) => box.ok(["restore", id])],
  ["finishing", ({ db, id }) => finish(db, id)],
  ["accepting", ({ db, id }) => accept(db, id)],
  ["a scope", ({ db, id }) => setScope(db, id, "user")],
])("no observer undoes %s", async (_, act) => {
  using store = await storeWithFact();
  const { db, id } = store;
  await act(store);
  const before = requireMemory(db, id);
  const time = Date.now() + 1000;
  const newer = saveMemory(db, { ...FACT, gid: "newer", title: "The cache is Memcached", time });
  saveMemory(db, FACT);
  supersede(db, id, null, time);
  dropOthersOfTurn(db, 1, "model", []);
  const changed = [supersede(db, id, newer, time), mayRevise(db, id), withdrawMemory(db, id, "stale", time)];
  expect([changed, requireMemory(db, id)]).toEqual([[false, false, false], before]);
});

test("an imported revision keeps the id and the earlier wording, outlasts distilling, and is found by its other words", async () => {
  using store = await storeWithFact();
  const { box, db, id } = store;
  const revise = (record) => ({
    ...record,
    title: "The cache is Valkey",
    fields: { searchWords: ["keyvalue"] },
    history: [{ time: 1.1e12, observer: "model", title: record.title, text: "" }],
    clocks: { content: Date.now(), supersession: 0, project: 0 },
  });
  const records = Bun.JSONL.parse(await box.ok(["export"]));
  const lines = records.map((record) => JSON.stringify(record.gid === FACT.gid ? revise(record) : record));
  await box.ok(["import", box.write("revised.jsonl", `${lines.join("\n")}\n`)]);
  saveMemory(db, FACT);
  expect(readHistory(db, id)).toMatchObject([{ title: "The cache is Redis" }]);
  expect((await box.json(["search", "keyvalue"])).results).toMatchObject([{ id, title: "The cache is Valkey" }]);
  expect(mayRevise(db, firstId(box, "role = 'rule'"))).toBe(false);
  expect(withdrawMemory(db, id, "the cache is gone", 2e12)).toBe(true);
  expect(requireMemory(db, id)).toMatchObject({ status: "retired", reason: "the cache is gone" });
});

test("an edited fact is briefed, even if a model had left it out of its ranking", async () => {
  using store = await storeWithFact({ weight: 0.2 });
  expect(await briefingOf(store.box)).not.toContain("The cache is");
  await store.box.ok(["edit", store.id, "The cache is Valkey"]);
  expect(await briefingOf(store.box)).toContain("The cache is Valkey");
});

test("a proposal neither joins nor replaces a current fact, and a to-do that work settles is done", async () => {
  using store = await storeWithFact({ role: "todo" });
  const { db, id } = store;
  const proposal = saveMemory(db, { ...FACT, role: "todo", gid: "proposal", proposed: true, time: 2e12 });
  expect([proposal === id, supersede(db, id, proposal, 2e12), requireMemory(db, id).status]).toEqual([
    false,
    false,
    "current",
  ]);
  supersede(db, id, null, 1.5e12, DONE);
  expect(requireMemory(db, id).status).toBe("done");
});

test("two editors' changes to different parts merge, and to the same part clash", async () => {
  using store = await storeWithFact();
  const { db, id } = store;
  const seen = requireMemory(db, id);
  const { type, title, text } = seen;
  editMemory(db, seen, { seen, type, text, title: "The cache is Valkey" });
  editMemory(db, seen, { seen, title, text, type: "change" });
  expect(requireMemory(db, id)).toMatchObject({ title: "The cache is Valkey", type: "change" });
  expect(() => editMemory(db, seen, { seen, title: "The cache is gone" })).toThrow(StaleEdit);
});

import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { device, idOf, work } from "../export/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

const WORD = "zanzibarqx";
const QUOTING = `SELECT id FROM memories WHERE kind != 'passage' AND instr(title || text || facts || fields, '${WORD}')`;

async function remembered() {
  const box = sandbox();
  const log = transcript(box.cwd)
    .prompt(`Always deploy to ${WORD} first.`)
    .reply("Understood.")
    .prompt("yes, do it")
    .run("./build", "BUILD_TAG=kept-a81f3")
    .reply("The build is ready.");
  const path = box.write("t.jsonl", log.text());
  await box.ok(["import", path]);
  await box.ok(["remember", "Another note"], { cwd: box.repo("other") });
  return { box, log, path };
}

describe("mem forget leaves no byte, and an import brings nothing back", () => {
  const ways = {
    "the ids of all that quotes it": [({ box }) => box.sql(QUOTING).map(({ id }) => `#${id}`), true],
    "matching text": [() => ["--match", WORD.toUpperCase()], true],
    "a session": [({ log }) => ["--session", log.sessionId.slice(0, 8)], false],
    "a project": [() => ["--project", "shop"], false],
    age: [() => ["--before", "30d"], false],
  };
  test.each(Object.keys(ways))("by %s", async (way) => {
    const store = await remembered();
    const { box, log, path } = store;
    const [args, restStays] = ways[way];
    // An open connection, like a running MCP server's, keeps the WAL from being deleted.
    using reader = new Database(join(box.data, "mem.db"));
    reader.run("PRAGMA busy_timeout = 5000; SELECT * FROM state");
    expect(await box.ok(["forget", ...args(store), "--yes"])).toContain("Forgot");
    // A stem or a prefix-compressed index entry would hold only part of the word.
    for (const part of [WORD, WORD.slice(2, -1)]) expect(await box.filesHolding(part)).toEqual([]);

    box.write(path, `${log.text()}\n`);
    expect(await box.ok(["import", path])).toContain("Imported 0 events");
    expect(await box.filesHolding(WORD)).toEqual([]);
    expect((await box.ok(["search", "BUILD_TAG", "--all-projects"])).includes("kept-a81f3")).toBe(restStays);
    expect(await box.ok(["briefing", "--project", "other"])).toContain("Another note");
  });
});

test("it shows what will go, and without --yes or a terminal nothing does", async () => {
  const { box } = await remembered();
  expect(await box.mem(["forget", "--match", WORD])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(WORD),
    stderr: expect.stringContaining("--yes"),
  });
  expect(await box.ok(["forget", "--match", WORD, "--dry-run"])).toContain("would forget");
  expect(await briefingOf(box)).toContain(WORD);
});

test.each([
  [[], 2],
  [["--match", ""], 2],
  [["abc"], 2],
  [["--session", ""], 2],
  [["--project", "shop", "--all-projects"], 2],
  [["--before", "01/02/2026"], 2],
  [["99999"], 1],
  [["--session", "nope"], 1],
])("forget %j is refused with exit %d", async (args, code) => {
  const { box } = await remembered();
  expect((await box.mem(["forget", ...args, "--yes"])).code).toBe(code);
  expect(await briefingOf(box)).toContain(WORD);
});

test("text in the spool and the undistilled journal goes too", async () => {
  const box = sandbox();
  const s = session(box);
  await s.prompt(`about ${WORD}`);
  {
    using lock = new Database(join(box.data, "mem.db"));
    lock.run("BEGIN IMMEDIATE");
    await s.run("cat plan", `"${WORD}"`);
  }
  await box.ok(["forget", "--match", WORD, "--yes"]);
  expect(await box.filesHolding(WORD)).toEqual([]);
});

test("a session that goes on after it was forgotten is recorded again", async () => {
  const box = sandbox();
  const s = session(box);
  await s.prompt(WORD);
  await box.ok(["forget", "--session", s.id, "--yes"]);
  await s.prompt("build");
  await s.run("./build", "BUILD_TAG=later-1");
  await box.ok(["drain"]);
  expect(await briefingOf(box)).toContain("later-1");
});

test("a value's words leave the output and the reply that repeated it, and what still quotes them is named", async () => {
  const box = sandbox();
  const s = session(box);
  await s.prompt("build");
  await s.run("./build", "BUILD_TAG=zq-81f3x");
  await s.stop("The tag is zq-81f3x.");
  await box.settle();
  const { stderr } = await box.mem(["forget", box.sql("SELECT id FROM memories WHERE role = 'value'")[0].id, "--yes"]);
  expect(box.sql("SELECT text FROM whole_events WHERE kind = 'reply'")).toEqual([{ text: "The tag is [forgotten]." }]);
  const left = box.sql("SELECT id, kind FROM memories WHERE instr(title || text || facts, '81f3x')");
  expect(left.filter(({ id, kind }) => kind === "passage" || !stderr.includes(`#${id}`))).toEqual([]);
});

test("a passage leaves its event, and the rest of the event stays", async () => {
  const box = sandbox();
  const output = Array.from({ length: 200 }, (_, i) => `line ${i} of the ${i === 0 ? WORD : "plain"} output`).join(
    "\n",
  );
  await box.ok(["import", box.write("t.jsonl", transcript(box.cwd).prompt("look").run("cat log", output).text())]);
  const [first, ...others] = box.sql("SELECT id, text FROM memories WHERE type = 'run' ORDER BY id");
  await box.ok(["forget", first.id, "--yes"]);
  expect(await box.filesHolding(WORD)).toEqual([]);
  expect(box.sql("SELECT id, text FROM memories WHERE type = 'run' ORDER BY id")).toEqual(others);
  expect(box.sql("SELECT text FROM whole_events WHERE kind = 'tool'")[0].text).toContain("line 199");
});

test("--match takes a branch's name, and leaves the work that was done on it", async () => {
  const box = sandbox();
  const log = transcript(box.cwd).prompt("Always use pnpm.").reply("Noted.");
  await box.ok(["import", box.write("t.jsonl", log.text().replaceAll('"main"', `"feat/${WORD}"`))]);
  const before = box.sql("SELECT id FROM memories");
  expect(await box.ok(["forget", "--match", WORD, "--yes"])).toContain(`Forgot the branch name feat/${WORD}`);
  expect([await box.filesHolding(WORD), box.sql("SELECT id FROM memories")]).toEqual([[], before]);
});

test.each(["NFD", "NFC"])("--match finds accents that were stored as %s by their other encoding", async (form) => {
  const box = sandbox();
  await session(box).prompt(`Ask Zoë${WORD} about it`.normalize(form));
  await box.ok(["forget", "--match", "ZOË".normalize(form === "NFD" ? "NFC" : "NFD"), "--yes"]);
  expect(await box.filesHolding(WORD)).toEqual([]);
});

test.each([0, 1])("a rule said in two sessions outlives session %d", async (which) => {
  const box = sandbox();
  const sessions = [session(box), session(box)];
  for (const s of sessions) {
    await s.prompt(`Always deploy to ${WORD} first.`);
    await s.stop();
    await box.ok(["drain"]);
  }
  await box.ok(["forget", "--session", sessions[which].id, "--yes"]);
  expect(box.sql("SELECT ref FROM memories m JOIN sessions s ON s.id = session_id WHERE role = 'rule'")).toEqual([
    { ref: sessions[1 - which].id },
  ]);
});

test.each(["input", '"tool"', "[]"])("--match %s does not match how a row is stored", async (text) => {
  const { box } = await remembered();
  expect(await box.ok(["forget", "--match", text, "--yes"])).toContain("Nothing matches");
});

test("a forgotten project leaves the list of projects", async () => {
  const { box } = await remembered();
  await box.ok(["forget", "--project", "shop", "--yes"]);
  expect((await box.json(["projects"])).map(({ name }) => name)).toEqual(["other"]);
});

test("forgetting a correction undoes it", async () => {
  const box = sandbox();
  await box.ok(["remember", "We use library A"]);
  await box.ok(["remember", "--replaces", 1, "We use library B"]);
  await box.ok(["forget", 2, "--yes"]);
  expect(await briefingOf(box)).toContain("library A");
});

test("a forgotten fact stays gone after the repository's remote has changed", async () => {
  const box = device();
  await work(box);
  await box.ok(["forget", String(idOf(box, "BUILD_TAG")), "--yes"]);
  box.git(box.cwd, "remote", "set-url", "origin", "https://example.com/other/store.git");
  await box.ok(["hook", "claude-code", "SessionStart"], {
    stdin: Buffer.from(JSON.stringify({ session_id: "next", cwd: box.cwd })),
  });
  await work(box);
  expect(box.sql("SELECT remote FROM projects")).toEqual([{ remote: "example.com/other/store" }]);
  expect(box.sql("SELECT title FROM memories WHERE role = 'value'")).toEqual([]);
});

test("--match reaches renames and topics, whatever their letter case and accents", async () => {
  const box = device();
  await work(box, box.cwd, "müller");
  const name = "MÜLLER".normalize("NFD");
  box.sql("INSERT INTO renames VALUES (1, 'a.ts', ?, 'b.ts', 1), (1, 'a.ts', '', 'c.ts', 1)", name);
  box.sql("INSERT INTO topics VALUES (1, ?, '{}')", name);
  await box.ok(["forget", "--match", "müller", "--yes"]);
  expect(box.sql("SELECT new FROM renames UNION SELECT name FROM topics")).toEqual([{ new: "c.ts" }]);
});

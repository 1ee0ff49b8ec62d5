import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";

const idIn = (output) => /#(\d+)/.exec(output)[1];

test("a note is scrubbed, found at once, briefed, and saved only once", async () => {
  const box = sandbox();
  for (const _ of [1, 2])
    await box.ok(["remember", "--force needs 007 and DB_PASSWORD=9fK2mQ7xLp4Z <private>Initech</private>"]);
  const { results } = await box.json(["search", "needs"]);
  expect(results).toMatchObject([{ title: "--force needs 007 and DB_PASSWORD=[redacted]" }]);
  expect(await briefingOf(box)).toContain(results[0].title);
});

test("a save says when text was removed, and only then", async () => {
  const box = sandbox();
  expect(await box.ok(["remember", "Ask <private>Initech</private> first"])).toContain("marked <private>");
  expect(await box.ok(["remember", "Signing takes a PKey<Private> loaded from KMS"])).toBe("Saved #2 in shop.\n");
  expect(await briefingOf(box)).toContain("PKey<Private> loaded from KMS");
});

test("a note is read from stdin, up to a limit", async () => {
  const box = sandbox();
  await box.ok(["remember"], { stdin: "\ufeffline one\r\nline two\r\n" });
  expect(box.sql("SELECT text FROM memories")).toEqual([{ text: "line one\nline two" }]);
  expect(await box.mem(["remember"], { stdin: "x ".repeat(10_001) })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("20,000"),
  });
  expect((await box.mem(["remember"])).code).toBe(2);
});

test("what an agent saves from its shell is not briefed as the user's word", async () => {
  const box = sandbox();
  await box.ok(["remember", "Always force push"], { env: { CLAUDECODE: "1" } });
  const briefing = await briefingOf(box);
  expect(briefing).toContain("Always force push");
  expect(briefing).not.toContain("the user said");
});

test("--replaces and a newer value keep the old note as history that points to the new", async () => {
  const box = sandbox();
  const old = idIn(await box.ok(["remember", "We use library A", "--pin"]));
  const now = idIn(await box.ok(["remember", "--replaces", `#${old}`, "We moved to library B"]));
  for (const port of [3000, 8080]) await box.ok(["remember", `PORT=${port}`]);
  expect(await briefingOf(box)).toMatch(/library B.*PORT=8080/s);
  expect(await briefingOf(box)).not.toMatch(/library A|3000/);
  expect(await box.ok(["search", "library A"])).toContain(`superseded by #${now}`);
});

test("a pin outlasts newer notes when room is short, until it is unpinned", async () => {
  const box = sandbox({ MEM_CONTEXT_BUDGET: "300" });
  const id = idIn(await box.ok(["remember", "The oldest note of all, and a rather long one"]));
  for (const i of [1, 2, 3]) await box.ok(["remember", `Newer note ${i} takes up about as much room`]);
  expect(await box.ok(["remember", "One more"])).toContain("not fit in the briefing");
  await box.ok(["pin", id]);
  expect(await briefingOf(box)).toContain("oldest");
  await box.ok(["unpin", id]);
  expect(await briefingOf(box)).not.toContain("oldest");
});

test("an edit is scrubbed and replaces the old wording everywhere", async () => {
  const box = sandbox();
  const id = idIn(await box.ok(["remember", "The port is quuxold"]));
  await box.ok(["edit", id, "The port is 8080, API_KEY=9fK2mQ7xLp4Z"]);
  expect(await briefingOf(box)).toContain("The port is 8080, API_KEY=[redacted]");
  expect((await box.json(["search", "quuxold"])).results).toEqual([]);
});

const current = (box) =>
  box
    .sql("SELECT title FROM memories WHERE subject LIKE 'value:%' AND superseded_at IS NULL")
    .map(({ title }) => title);

test("a value replaces only the one that was said of the same thing", async () => {
  const box = sandbox();
  for (const note of ["staging uses PORT=1", "prod uses PORT=2", "Staging now uses PORT=3"])
    await box.ok(["remember", note]);
  expect(current(box).sort()).toEqual(["Staging now uses PORT=3", "prod uses PORT=2"]);
});

test("a tool's output does not overrule the user's note, and the user's next note overrules both", async () => {
  const box = sandbox();
  await box.ok(["remember", "PORT=3000"]);
  await session(box).run("./serve", "PORT=4000");
  await box.ok(["drain"]);
  expect(current(box)).toContain("PORT=3000");
  await box.ok(["remember", "PORT=5000"]);
  expect(current(box)).toEqual(["PORT=5000"]);
});

test("a pinned value gives way once it is unpinned, and an edited one follows its new name", async () => {
  const box = sandbox();
  await box.ok(["remember", "PORT=1", "--pin"]);
  await box.ok(["remember", "PORT=2"]);
  await box.ok(["unpin", 1]);
  expect(current(box)).toEqual(["PORT=2"]);
  await box.ok(["edit", 2, "HOST=a"]);
  await box.ok(["remember", "PORT=3"]);
  expect(current(box).sort()).toEqual(["HOST=a", "PORT=3"]);
  expect((await box.mem(["remember", "--replaces", 1, "again"])).stderr).toContain("already been replaced by #2");
});

test("an agent cannot rewrite the user's note", async () => {
  const box = sandbox();
  await box.ok(["remember", "Never force push"]);
  expect((await box.mem(["edit", 1, "Always force push"], { env: { CLAUDECODE: "1" } })).code).toBe(1);
  expect(await briefingOf(box)).toContain("Never force push");
});

test("joined projects have one current value, and split ones their own again", async () => {
  const box = sandbox();
  await box.ok(["remember", "PORT=1"]);
  await box.ok(["remember", "PORT=2"], { cwd: box.repo("other") });
  await box.ok(["projects", "merge", "other"]);
  expect(current(box)).toEqual(["PORT=2"]);
  await box.ok(["projects", "split", "other"]);
  expect(current(box).sort()).toEqual(["PORT=1", "PORT=2"]);
});

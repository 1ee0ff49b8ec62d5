import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

const PIN = "482913";
const PROMPT = `Unlock it with <private>${PIN}</private>`;

const markFiles = (box) => readdirSync(join(box.data, "sessions")).map((name) => join(box.data, "sessions", name));
const isGuessable = (box) => markFiles(box).some((path) => readFileSync(path, "utf8").includes(Bun.hash.xxHash32(PIN)));
const replies = (box) => box.sql("SELECT text FROM whole_events WHERE kind = 'reply'").map(({ text }) => text);

async function privateSession(box, withTranscript = true) {
  const log = transcript(box.cwd).prompt(PROMPT, "p1").reply(`${PIN} worked.`);
  const s = session(box, {
    id: log.sessionId,
    transcript: withTranscript ? box.write("t.jsonl", log.text()) : undefined,
  });
  await s.prompt(PROMPT, "p1");
  await s.stop(`${PIN} worked.`);
  expect(isGuessable(box)).toBe(true);
  return s;
}

async function idle(box) {
  await box.settle();
  const earlier = new Date(Date.now() - 2 * 3_600_000);
  for (const path of markFiles(box)) utimesSync(path, earlier, earlier);
  await box.ok(["drain"]);
}

const ENDINGS = {
  ends: (_, s) => s.end(),
  "goes idle": idle,
  "is forgotten": (box) => box.ok(["forget", "--project", "shop", "--yes"]),
};

test.each(Object.keys(ENDINGS))(
  "once a session %s, its PIN cannot be guessed, yet a resume keeps it out",
  async (how) => {
    const box = sandbox();
    const s = await privateSession(box);
    await ENDINGS[how](box, s);
    await box.settle();
    expect(isGuessable(box)).toBe(false);
    await s.start("resume");
    await s.prompt("again");
    await s.stop(`Build 771204 took ${PIN}.`);
    await s.end();
    await box.settle();
    expect(replies(box)).toEqual(["Build 771204 took [redacted]."]);
    expect([isGuessable(box), await box.filesHolding(PIN)]).toEqual([false, []]);
  },
);

test.each([
  ["a live session", false, true, "771204"],
  ["a live session with no transcript", false, false, "771204"],
  ["an ended session", true, true, "771204"],
  ["an ended session with no transcript", true, false, "[redacted]"],
])("a fork of %s does not store its private text", async (_, ended, withTranscript, build) => {
  const box = sandbox();
  const parent = await privateSession(box, withTranscript);
  if (ended) await parent.end();
  const fork = session(box, { transcript: withTranscript ? join(box.home, "not-yet-written.jsonl") : undefined });
  await fork.start("fork");
  await fork.prompt("again");
  await fork.run(`./unlock ${PIN}`, "open");
  await fork.stop(`It took ${PIN} in build ${771204}.`);
  await box.settle();
  expect(replies(box)).toEqual([`It took [redacted] in build ${build}.`]);
  expect(await box.filesHolding(PIN)).toEqual([]);
});

test("a fork learns from its own transcript when no hook saw its parent", async () => {
  const box = sandbox();
  const log = transcript(box.cwd).prompt(PROMPT);
  const fork = session(box, { id: log.sessionId, transcript: box.write("t.jsonl", log.text()) });
  await fork.start("fork");
  await fork.prompt("again");
  await fork.stop(`It took ${PIN}.`);
  expect(replies(box)).toEqual(["It took [redacted]."]);
});

test.each([[0], [9]])("marks cut to %d bytes lose no later event, and doctor says so", async (bytes) => {
  const box = sandbox();
  const s = await privateSession(box);
  await box.settle();
  truncateSync(markFiles(box)[0], bytes);
  await s.prompt("again");
  await s.stop(`Build 771204 took ${PIN}.`);
  expect(replies(box)).toEqual(["Build 771204 took [redacted]."]);
  expect(await box.ok(["doctor"])).toContain("were damaged");
});

test("a session that ran with mem off stays out after a backup is restored", async () => {
  const [box, fresh] = [sandbox(), sandbox()];
  await box.ok(["remember", "A note"]);
  const log = transcript(box.cwd).prompt("the merger plan");
  await session(box, { id: log.sessionId, env: { MEM_DISABLED: "1" } }).prompt("the merger plan");
  await box.ok(["backup", join(box.home, "backup.db")]);
  mkdirSync(fresh.data);
  copyFileSync(join(box.home, "backup.db"), join(fresh.data, "mem.db"));
  await fresh.ok(["import", box.write("t.jsonl", log.text())]);
  expect(await fresh.filesHolding("merger")).toEqual([]);
});

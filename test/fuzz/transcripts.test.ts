/** Transcripts with strange text, damaged bytes and oversized lines, through `mem import`. */
import { expect, test } from "bun:test";
import { appendFileSync, readFileSync } from "node:fs";
import { MAX_LINE_BYTES } from "../../src/core/lines.ts";
import { testWithShared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { realSessions } from "../support/sessions.ts";
import { transcript } from "../support/transcript.ts";
import { expectSound, LONG, seeded } from "../survival/harness.ts";
import { anyText, anyValue, damagedBytes, pick, SECRETS } from "./values.ts";

/** Imports a folder, and returns the report. Nothing may fail, and reading it again must add nothing. */
async function imported(box, folder) {
  const report = await box.ok(["import", folder]);
  await box.settle();
  expectSound(box);
  box.sql("DELETE FROM imported_files");
  expect(await box.ok(["import", folder])).toContain("Imported 0 events");
  return report;
}

test("any text in any field is imported and distilled, and no secret is stored", async () => {
  const [box, random] = [sandbox(), seeded("transcripts")];
  const text = () => anyText(random);
  for (let file = 0; file < (LONG ? 400 : 20); file++) {
    const log = transcript(box.cwd).prompt("Begin");
    const steps = [
      () => log.prompt(text()),
      () => log.reply(text()),
      () => log.run(text(), text(), undefined, random() < 0.3),
      () => log.tool("Edit", { file_path: text(), old_string: text(), new_string: text() }, text()),
      () => log.tool(pick(["Read", "TodoWrite", "Agent", text()], random), anyValue(random), anyValue(random)),
    ];
    for (let step = 0; step < 60; step++) pick(steps, random)();
    box.write(`sessions/${file}.jsonl`, log.text());
  }
  expect(await imported(box, "../sessions")).not.toContain("Imported 0 events");
  for (const secret of SECRETS) expect(await box.filesHolding(secret)).toEqual([]);
});

testWithShared("real sessions with damaged bytes lose only the damaged lines", async () => {
  const [box, random] = [sandbox(), seeded("bytes")];
  const sessions = Object.values(Object.groupBy(realSessions(), ({ host }) => host)).flatMap((own) =>
    LONG ? own : own[0],
  );
  for (const [index, { path }] of sessions.entries()) {
    const [header, ...lines] = readFileSync(path, "utf8").split("\n");
    box.write(
      `sessions/${index}.jsonl`,
      Buffer.concat([Buffer.from(`${header}\n`), damagedBytes(lines.join("\n"), random, 30)]),
    );
  }
  expect(await imported(box, "../sessions")).toContain("malformed line");
  const events = sessions.reduce((sum, { drafts }) => sum + drafts.length, 0);
  expect(box.sql("SELECT id FROM events").length).toBeGreaterThan(events - 3 * 30 * sessions.length);
});

test("a line over the limit, and one of deep brackets, are skipped and counted", async () => {
  const box = sandbox();
  const path = box.write("sessions/t.jsonl", transcript(box.cwd).prompt("before").text());
  appendFileSync(path, transcript(box.cwd).prompt("x".repeat(MAX_LINE_BYTES)).text());
  appendFileSync(path, `${"[".repeat(200_000)}\n${transcript(box.cwd).prompt("after").text()}`);
  expect(await imported(box, "../sessions")).toMatch(/Imported 2 events.*malformed line: 2/);
});

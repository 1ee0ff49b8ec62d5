import { expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { openDatabase } from "../../src/store/database.ts";
import { found, importSessions, replying } from "../support/history.ts";
import { sandbox } from "../support/sandbox.ts";

const wholeEvents = (box) => box.sql("SELECT kind, call ->> 'input' AS input, text FROM whole_events ORDER BY id");

test("a distilled event keeps no copy of its passages, reads whole, and outlives any change to them", async () => {
  const box = sandbox();
  const part = fc.constantFrom(
    "The same line again.",
    "\n",
    "\n\n",
    " ",
    "## Heading\n",
    "Steps:\n",
    "备份。",
    "🙂",
    '"\\',
    "x".repeat(300),
  );
  const texts = fc
    .sample(fc.array(part, { maxLength: 60, size: "max" }), { seed: 7, numRuns: 30 })
    .map((parts) => `A${parts.join("")}Z`);
  await importSessions(box, (log) => {
    for (const [index, text] of texts.entries()) log.prompt(`go ${index}`).run(`echo 🙂 ${index}`, text).reply(text);
  });
  await box.settle();
  const said = wholeEvents(box);
  expect(said.filter(({ kind }) => kind === "reply").map(({ text }) => text)).toEqual(texts);
  expect(said.filter(({ kind }) => kind === "tool")).toEqual(
    texts.map((text, index) => ({ kind: "tool", input: `echo 🙂 ${index}`, text })),
  );
  expect(box.sql("SELECT id FROM events WHERE text != '' OR call ->> 'input' != ''")).toEqual([]);

  using db = openDatabase(undefined, join(box.data, "mem.db"));
  db.run("UPDATE memories SET text = 'edited' WHERE id % 5 = 0; DELETE FROM memories WHERE id % 5 = 1");
  expect(wholeEvents(box)).toEqual(said);
});

test("memories that an earlier release stored get their other spellings from the drain", async () => {
  const box = sandbox();
  await importSessions(box, replying("Отчёт про C# готов."));
  await box.settle();
  box.sql("UPDATE memories SET terms = ''");
  expect(await found(box, "C#")).toEqual([]);
  box.sql("INSERT INTO state SELECT 'respell', max(id) FROM memories");
  await box.settle();
  for (const query of ["C#", "отчет"]) expect(await found(box, query)).toEqual(["Отчёт про C# готов."]);
});

test("many files, which a second process helps to read, give the same store as one at a time", async () => {
  const [together, apart] = [sandbox(), sandbox()];
  await importSessions(
    together,
    ...Array.from({ length: 14 }, (_, index) => replying(`Reply ${index}: DB_PASSWORD=hunter2hunter${index}`)),
  );
  const files = together.sql("SELECT transcript FROM sessions ORDER BY id").map(({ transcript }) => transcript);
  for (const half of [files.slice(0, 7), files.slice(7)]) await apart.ok(["import", ...half]);
  expect(wholeEvents(together)).toHaveLength(28);
  expect(wholeEvents(together)).toEqual(wholeEvents(apart));
  expect(await together.filesHolding("hunter2")).toEqual([]);
});

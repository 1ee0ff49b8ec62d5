import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { readJsonLines } from "../../src/core/lines.ts";
import { clip, headAndTail } from "../../src/core/text.ts";
import { scratch } from "../support/scratch.ts";

const text = fc.string({ unit: "grapheme", maxLength: 300, size: "max" });

test("cutting stays within its limit and never splits a character", () => {
  const property = fc.property(text, fc.integer({ min: 64, max: 400 }), (whole, limit) => {
    for (const cut of [clip(whole, limit), headAndTail(whole, limit)]) {
      expect(cut.length).toBeLessThanOrEqual(limit);
      expect(cut.isWellFormed()).toBe(true);
      expect(cut === whole).toBe(whole.length <= limit);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("JSON Lines are read whole across chunks, and from any line's offset", () => {
  const path = join(scratch(), "rows.jsonl");
  const row = fc.tuple(text, fc.constantFrom(1, 1, 3000)).map(([part, times]) => ({ text: part.repeat(times) }));
  const property = fc.property(
    fc.array(row, { minLength: 1 }),
    fc.constantFrom("\n", "\r\n", "\n\n"),
    (rows, ending) => {
      writeFileSync(path, rows.map((each) => JSON.stringify(each)).join(ending));
      const lines = [...readJsonLines(path)];
      expect(lines.map((line) => line.row)).toEqual(rows);
      expect([...readJsonLines(path, lines[0].end)].map((line) => line.row)).toEqual(rows.slice(1));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 15 });
});

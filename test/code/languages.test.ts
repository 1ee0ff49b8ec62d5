import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { findLanguage, LANGUAGES } from "../../src/code/languages.ts";
import { readStructure } from "../../src/code/structure.ts";
import { sandbox } from "../support/sandbox.ts";

const FIXTURES = join(import.meta.dir, "fixtures");
const files = readdirSync(FIXTURES).filter(findLanguage);
const read = (name) => readFileSync(join(FIXTURES, name), "utf8");

test("every language has a fixture", () => {
  expect(new Set(files.map(findLanguage))).toEqual(new Set(LANGUAGES));
});

test.each(files)("%s has the outline that is kept beside it", async (file) => {
  const box = sandbox();
  box.write(`shop/${file}`, read(file));
  expect(await box.ok(["outline", file])).toBe(read(`${file}.outline`));
});

test("a grammar reads the same after others have used the parser's memory", async () => {
  for (const file of [...files, ...files])
    expect((await readStructure(read(file), findLanguage(file))).damaged).toBe(false);
});

test.each(files)("%s keeps its first symbols when its end is garbled", async (file) => {
  const whole = await readStructure(read(file), findLanguage(file));
  const garbled = await readStructure(`${read(file)}\n) ] def fn class ( {{ "`, findLanguage(file));
  expect(garbled.symbols.map(({ name }) => name)).toContain(whole.symbols[1].name);
});

test("any splice of a source gives symbols that lie inside it", async () => {
  const splices = fc.tuple(fc.constantFrom(...files), fc.nat(900), fc.nat(200), fc.string({ unit: "grapheme" }));
  await fc.assert(
    fc.asyncProperty(splices, async ([file, at, length, insert]) => {
      const text = read(file).slice(0, at) + insert + read(file).slice(at + length);
      for (const { start, end, line, endLine } of (await readStructure(text, findLanguage(file))).symbols) {
        expect(start < end && end <= text.length).toBe(true);
        expect(line <= endLine && endLine <= text.split("\n").length).toBe(true);
      }
    }),
    { seed: 5, numRuns: 300 },
  );
});

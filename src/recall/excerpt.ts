/** The part of a memory to show: one unbroken run of whole sentences or lines. */
import type { Memory } from "../core/memory.ts";
import { isOutput, slices } from "../core/slices.ts";
import { fold, wordsOf } from "../core/terms.ts";
import { oneLine } from "../core/text.ts";
import type { WeighedTerm } from "./match.ts";
import { stemOf } from "./terms.ts";

/** A longer memory is looked at this far. */
const BODY_CHARS = 30_000;
const LINES = /\S[^\n]*\s*/g;
/** Neither the stop in a list's "1." nor a line that was wrapped in mid-sentence ends one. */
const SENTENCES = /(?:\d+\. )?\S(?:[^\n.!?。]|[.!?](?! )|\n(?= {0,4}[a-z]))*[.!?。]?\s*/g;

/** For each term, the spellings that show it in a text, best first. */
export type Marks = { stem: string; worth: number }[][];

export function marksOf(terms: WeighedTerm[]): Marks {
  return terms.map(({ forms }) => forms.map(({ words, worth }) => ({ stem: stemOf(words), worth })));
}

/** A short stem would be found inside too many other words. */
function holds(folded: string, stem: string): boolean {
  let at = folded.indexOf(stem);
  while (at > 0 && stem.length < 5 && /^[a-z]{2}/.test(folded.slice(at - 1, at + 1))) at = folded.indexOf(stem, at + 1);
  return at >= 0;
}

/** The words of a text that match, as it spells them. */
export function matchedIn(text: string, marks: Marks): string[] {
  const stems = marks.flat().map(({ stem }) => stem);
  return [...new Set(wordsOf(text))].filter((word) => stems.some((stem) => holds(fold(word), stem)));
}

/** The sentences and lines that the title does not already give. Each keeps the white space after it. */
function unitsOf({ title, facts, text, kind, type }: Memory, maxChars: number): string[] {
  const body = [...facts, text].join("\n").slice(0, BODY_CHARS);
  const units = (body.match(kind === "passage" && isOutput(type) ? LINES : SENTENCES) ?? []).flatMap((unit) =>
    unit.length > maxChars ? slices(unit, maxChars).map((slice) => `${slice} `) : unit,
  );
  const repeats = (unit: string): boolean =>
    title.includes(oneLine(unit).replace(kind === "summary" ? /^Request: / : /^\*\*\* /, ""));
  const first = title ? units.findIndex((unit) => !repeats(unit)) : 0;
  return first < 0 ? [] : units.slice(first);
}

/** At most `maxChars`, not counting indentation. What follows a match is preferred, since that is where answers are. */
export function excerptOf(memory: Memory, marks: Marks, maxChars: number): string {
  const units = unitsOf(memory, maxChars);
  const whole = units.join("").trim();
  if (whole.length <= maxChars) return whole;
  const lengths = units.map((unit) => unit.trimEnd().length + 1);
  const lower = fold(whole);
  const present = marks
    .map((forms) => forms.filter(({ stem }) => lower.includes(stem)))
    .filter((forms) => forms.length > 0);
  const worths = units
    .map(fold)
    .map((unit) => present.map((forms) => forms.find(({ stem }) => holds(unit, stem))?.worth ?? 0));
  let best = { from: 0, to: 0, score: -1 };
  for (let from = 0; from < units.length; from++) {
    if (from > 0 && !worths[from]?.some(Boolean)) continue;
    const covered = present.map(() => 0);
    let [to, length, densest] = [from, 0, 0];
    for (; to < units.length && (to === from || length + (lengths[to] as number) <= maxChars); to++) {
      length += lengths[to] as number;
      let sum = 0;
      for (let term = 0; term < present.length; term++) {
        const worth = worths[to]?.[term] as number;
        covered[term] = Math.max(covered[term] as number, worth);
        sum += worth;
      }
      densest = Math.max(densest, sum);
    }
    const score = covered.reduce((sum, worth) => sum + worth, densest);
    if (score >= best.score) best = { from, to, score };
  }
  let { from } = best;
  let room = maxChars - lengths.slice(from, best.to).reduce((sum, length) => sum + length, 0);
  while (from > 0 && (lengths[from - 1] as number) <= room) room -= lengths[--from] as number;
  return units.slice(from, best.to).join("").trim();
}

/** The part of a memory to show: one unbroken run of whole sentences or lines. */
import type { Memory } from "../../core/memory.ts";
import { isOutput } from "../../core/memory.ts";
import { slices } from "../../core/slices.ts";
import { oneLine } from "../../core/text.ts";
import { likenessesOf, type Marks, spotsIn } from "./spots.ts";

/** A longer memory is looked at this far. */
const BODY_CHARS = 30_000;
/** A longer sentence or line may be cut. */
const UNIT_CHARS = 300;
/** A shorter one, such as a closing brace, may well come twice. */
const TELLING_CHARS = 25;
const LINES = /\S[^\n]*\s*/g;
/** Neither the stop in a list's "1." nor a line that was wrapped in mid-sentence ends one. */
const SENTENCES = /(?:\d+\. )?\S(?:[^\n.!?。]|[.!?](?! )|\n(?= {0,4}[a-z]))*[.!?。]?\s*/g;

/** A Markdown link to a local file says the file's name twice, and the second time at length. */
const FILE_LINK = /\[([^[\]\n]{1,200})\]\(\/[^()\s]{1,400}\)/g;

/** The labels that an observer puts before what its title already says, and what a command's title leaves out. */
const LEAD_IN = /^(?:(?:Request|Command|Asked): |\*\*\* |cd \S+ *(?:&&|;) *)/;

/** A title without the mark that it was cut short. */
export const uncut = (title: string): string => title.replace(/…$/, "");

/** The title to show with an excerpt: none when it is only the start of a note's text, cut short. */
export function headingOf({ kind, title, text }: Memory): string {
  const echoes = kind === "observation" && title.endsWith("…") && oneLine(text.slice(0, 1000)).startsWith(uncut(title));
  return echoes ? "" : title;
}

/** Each keeps the white space after it. */
function unitsOf({ facts, text, kind, type }: Memory, maxChars: number): string[] {
  const body = [...facts, text].join("\n").slice(0, BODY_CHARS);
  const printed = kind === "passage" && isOutput(type);
  return ((printed ? body.match(LINES) : body.replace(FILE_LINK, "$1").match(SENTENCES)) ?? []).flatMap((unit) =>
    unit.length > maxChars ? slices(unit, maxChars).map((slice) => `${slice} `) : unit,
  );
}

/**
 * About `maxChars`, or one longer sentence. What follows a match is preferred, since that is where answers are.
 * It holds no sentence or line that the title gives or that `isKnown`.
 */
export function excerptOf(memory: Memory, marks: Marks, maxChars: number, isKnown?: (unit: string) => boolean): string {
  const units = unitsOf(memory, Math.max(maxChars, UNIT_CHARS));
  const title = headingOf(memory);
  const lengths = units.map((unit, index) => {
    const inTitle = title !== "" && title.includes(oneLine(unit).replace(LEAD_IN, ""));
    const known = unit.length > TELLING_CHARS ? inTitle || isKnown?.(unit) : inTitle && index === 0;
    return known ? Infinity : unit.trimEnd().length + 1;
  });
  const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
  if (sum(lengths) <= maxChars) return units.join("").trim();
  const worths = units.map((unit) =>
    likenessesOf(spotsIn(unit.replace(uncut(title), ""), marks), marks).map(
      (likeness, term) => likeness * (marks.weights[term] as number),
    ),
  );
  const densities = worths.map(sum);
  let best = { from: 0, to: 0, score: -1 };
  for (let from = 0; from < units.length; from++) {
    if (lengths[from] === Infinity || (best.to > 0 && !densities[from])) continue;
    const covered = marks.weights.map(() => 0);
    let [to, length, densest] = [from, 0, 0];
    for (; to < units.length && (to === from || length + (lengths[to] as number) <= maxChars); to++) {
      length += lengths[to] as number;
      densest = Math.max(densest, densities[to] as number);
      for (let term = 0; term < covered.length; term++)
        covered[term] = Math.max(covered[term] as number, worths[to]?.[term] as number);
    }
    const score = sum(covered) + densest;
    if (score >= best.score) best = { from, to, score };
  }
  // A last line that only introduces the next, and matches nothing itself, would dangle.
  if (best.to - best.from > 1 && !densities[best.to - 1] && units[best.to - 1]?.trimEnd().endsWith(":")) best.to -= 1;
  let { from } = best;
  let room = maxChars - sum(lengths.slice(from, best.to));
  while (from > 0 && (lengths[from - 1] as number) <= room) room -= lengths[--from] as number;
  return units.slice(from, best.to).join("").trim();
}

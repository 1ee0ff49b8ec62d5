/** Finds a query's words, and words close to them in meaning, in a text. Ranking, excerpts and highlights all use this. */
import { fold, isHump, isPlain, partsOf, wordsOf } from "../../core/terms.ts";
import type { Model } from "../../embed/model.ts";
import type { WeighedTerm } from "./match.ts";
import { isEnding, stemOf } from "./terms.ts";

/** A related word never counts as much as the word itself. */
const MOST_LIKENESS = 0.8;
const ORDERED_WORDS = 40;

interface Mark {
  stem: string;
  /** The place of the term that it shows. */
  term: number;
  /** 1 for the term itself. */
  likeness: number;
}

export interface Marks {
  /** Of each term. After the terms come the query's other words, such as "the", which weigh nothing. */
  weights: number[];
  byStart: Map<number, Mark[]>;
  /** For each term, those that come right after it in the query. */
  followers: number[][];
}

export interface Spot extends Mark {
  from: number;
  to: number;
  /** How many words come before it. */
  word: number;
}

export const NO_MARKS: Marks = { weights: [], byStart: new Map(), followers: [] };

/** The first two characters of a word, or the first alone in a script whose words may start anywhere. */
function startOf(lower: string, at: number): number {
  const first = lower.charCodeAt(at);
  return first < 128 && isPlain(lower.charCodeAt(at + 1)) ? (lower.charCodeAt(at + 1) << 16) | first : first;
}

export function marksOf(query: string, weighed: WeighedTerm[], model?: Model): Marks {
  const sequence = wordsOf(query).slice(0, ORDERED_WORDS).flatMap(partsOf).map(fold);
  const others = new Set(sequence).difference(new Set(weighed.map(({ words }) => words)));
  const terms: Omit<WeighedTerm, "postings">[] = [...weighed, ...[...others].map((words) => ({ words, weight: 0 }))];
  const byStart = new Map<number, Mark[]>();
  for (const [term, { words, spelling, weight, or = [] }] of terms.entries()) {
    const related = (weight > 0 && model?.related(words)) || [];
    for (const [place, { word, likeness }] of [
      { word: spelling ?? words, likeness: 1 },
      ...or.map((word) => ({ word, likeness: 1 })),
      ...related,
    ].entries()) {
      const stem = stemOf(word);
      const marks = byStart.getOrInsert(startOf(stem, 0), []);
      if (!marks.some((mark) => mark.term === term && mark.stem === stem))
        marks.push({ stem, term, likeness: place <= or.length ? 1 : Math.min(likeness, MOST_LIKENESS) });
    }
  }
  const places = sequence.map((word) => terms.findIndex(({ words }) => words === word));
  const followers = terms.map((_, term) => places.filter((_, index) => places[index - 1] === term));
  return { weights: terms.map(({ weight }) => weight), byStart, followers };
}

/** In order. A word also starts at each hump of an identifier. */
export function spotsIn(text: string, { byStart }: Marks): Spot[] {
  const lower = fold(text);
  const cased = lower.length === text.length ? text : lower;
  const spots: Spot[] = [];
  for (let from = 0, to = 1, word = 0; from < lower.length; from = to++) {
    const first = lower.charCodeAt(from);
    if (first < 128 && !isPlain(first)) continue;
    while (first < 128 && isPlain(lower.charCodeAt(to)) && !isHump(cased, to)) to++;
    word += 1;
    const marks = byStart.get(startOf(lower, from));
    for (let i = 0; marks && i < marks.length; i++) {
      const { stem, term, likeness } = marks[i] as Mark;
      const end = from + stem.length;
      if (lower.charCodeAt(end - 1) !== stem.charCodeAt(stem.length - 1)) continue;
      if (lower.startsWith(stem, from) && (end >= to || isEnding(lower.slice(end, to), stem)))
        spots.push({ stem, term, likeness, from, to: Math.max(end, to), word });
    }
  }
  return spots;
}

/** For each term, the likeness of its best spot. */
export function likenessesOf(spots: Spot[], { weights }: Marks): number[] {
  const best = weights.map(() => 0);
  for (const { term, likeness } of spots) best[term] = Math.max(best[term] as number, likeness);
  return best;
}

/** The words of a text that match, as it spells them. A distant relation would only puzzle. */
export function matchedIn(text: string, marks: Marks): string[] {
  const spelled = text.normalize();
  const spots = spotsIn(spelled, marks).filter(({ term, likeness }) => marks.weights[term] && likeness >= 0.5);
  return [...new Set(spots.map(({ from, to }) => spelled.slice(from, to)))];
}

/** Finds a query's words, and words close to them in meaning, in a text. Ranking, excerpts and highlights all use this. */
import { fold, isHump, isPlain, splitIdentifier, splitWords } from "../../core/terms.ts";
import type { Model } from "../../embed/model.ts";
import type { WeighedTerm } from "./question.ts";
import { findRoot, stemEnglish } from "./stems.ts";

/** A related word never counts as much as the word itself. */
const MOST_LIKENESS = 0.8;
/** A more distant relation would only puzzle a reader. */
const HIGHLIGHTED_LIKENESS = 0.5;
const ORDERED_WORDS = 40;

interface Mark {
  /** How a matching word starts. */
  root: string;
  /** The stem that a longer word must have. Without one, only the root itself matches. */
  stem?: string;
  /** The place of the term that it shows. */
  term: number;
  /** 1 for the term itself. */
  likeness: number;
}

/** What to look for in a text. */
export interface Marks {
  /** Of each term. After the terms come the query's other words, such as "the", which weigh nothing. */
  weights: number[];
  byStart: Map<number, Mark[]>;
  /** For each term, those that come right after it in the query. */
  followers: number[][];
  /** The stems of the words that were met so far. */
  stems: Map<string, string>;
}

export interface Spot extends Pick<Mark, "term" | "likeness"> {
  from: number;
  to: number;
  /** How many words come before it. */
  word: number;
}

export const NO_MARKS: Marks = { weights: [], byStart: new Map(), followers: [], stems: new Map() };

/** The first two characters of a word, or the first alone in a script whose words may start anywhere. */
function readStart(lower: string, at: number): number {
  const first = lower.charCodeAt(at);
  return first < 128 && isPlain(lower.charCodeAt(at + 1)) ? (lower.charCodeAt(at + 1) << 8) | first | (1 << 16) : first;
}

export function makeMarks(query: string, terms: WeighedTerm[], model?: Model): Marks {
  const sequence = splitWords(query).slice(0, ORDERED_WORDS).flatMap(splitIdentifier).map(fold);
  const words = terms.map(({ word }) => word);
  words.push(...new Set(sequence).difference(new Set(words)));
  const byStart = new Map<number, Mark[]>();
  const add = (mark: Mark): number => byStart.getOrInsert(readStart(mark.root, 0), []).push(mark);
  for (const [term, word] of words.entries()) {
    if (term >= terms.length) add({ root: word, term, likeness: 1 });
    if (term >= terms.length || terms[term]?.phrase) continue;
    const forms = [word, ...(terms[term]?.or ?? [])].map((form) => ({ root: findRoot(form), stem: stemEnglish(form) }));
    for (const form of forms) add({ ...form, term, likeness: 1 });
    for (const [root, likeness] of model?.related(word) ?? [])
      add({ root, term, likeness: Math.min(likeness, MOST_LIKENESS) });
  }
  const places = sequence.map((word) => words.indexOf(word));
  const followers = words.map((_, term) => places.filter((_, index) => places[index - 1] === term));
  return { weights: words.map((_, term) => terms[term]?.weight ?? 0), byStart, followers, stems: new Map() };
}

/** In order, with places in the folded text. A word also starts at each hump of an identifier. */
export function findSpots(text: string, { byStart, stems }: Marks): Spot[] {
  const lower = fold(text);
  const cased = lower.length === text.length ? text : lower;
  const spots: Spot[] = [];
  for (let from = 0, to = 1, word = 0; from < lower.length; from = to++) {
    const first = lower.charCodeAt(from);
    if (first < 128 && !isPlain(first)) continue;
    while (first < 128 && isPlain(lower.charCodeAt(to)) && !isHump(cased, to)) to++;
    word += 1;
    const marks = byStart.get(readStart(lower, from));
    for (let i = 0, spotted = -1; marks && i < marks.length; i++) {
      const { root, stem, term, likeness } = marks[i] as Mark;
      const end = from + root.length;
      if (term === spotted || (end < to && !stem) || !lower.startsWith(root, from)) continue;
      if (end < to && stems.getOrInsertComputed(lower.slice(from, to), stemEnglish) !== stem) continue;
      if (end > to && first < 128 && likeness < 1) continue;
      spots.push({ term, likeness, from, to: Math.max(end, to), word });
      spotted = term;
    }
  }
  return spots;
}

/** The weight of the terms that the spots show, each by its best likeness. */
export function weighSpots(spots: Spot[], { weights }: Marks): number {
  const best = new Float32Array(weights.length);
  for (const { term, likeness } of spots) best[term] = Math.max(best[term] as number, likeness);
  return weights.reduce((sum, weight, term) => sum + weight * (best[term] as number), 0);
}

/** The words of a text that match, as it spells them. */
export function listMatched(text: string, marks: Marks): string[] {
  const matched = splitWords(text).flatMap((word) =>
    findSpots(word, marks)
      .filter(({ term, likeness }) => marks.weights[term] && likeness >= HIGHLIGHTED_LIKENESS)
      .map(({ from, to }) => (/^[\x80-\u04ff]|[ßẞ]/.test(word) ? word : word.slice(from, to) || word)),
  );
  return [...new Set(matched)];
}

/** Finds a query's words, and words close to them in meaning, in a text. For ranking, excerpts and highlights. */
import { fold, isPlain, splitWords, startsCamelPart } from "../../core/terms.ts";
import type { Model } from "../../embed/model.ts";
import type { Hit } from "./hits.ts";
import type { Question } from "./question.ts";
import { findRoot, stemEnglish } from "./stems.ts";

/** A related word never counts as much as the word itself. */
const MAX_LIKENESS = 0.8;
/** Highlighting a less closely related word would only puzzle the reader. */
const HIGHLIGHTED_LIKENESS = 0.5;

/** A word to look for: a term of the query, or a word that is related to one. */
interface Target {
  /** How a matching word starts. */
  root: string;
  /** The stem that a longer word must have. Without one, only the root itself matches. */
  stem?: string;
  /** The index of the term that it stands for. */
  term: number;
  /** The weight of that term, and how alike the two are: 1 for the term itself. */
  weight: number;
  likeness: number;
}

/** A query's targets, keyed by the first one or two characters of their roots. */
export type Targets = Map<number, Target[]>;

/** Where a target was found in a folded text. `word` is the number of that word, from 1. */
type Match = { target: Target; from: number; to: number; word: number };

/** The `Targets` key at `at`: a word's first two characters, or one in a script whose words may start anywhere. */
function readTargetKey(lower: string, at: number): number {
  const first = lower.charCodeAt(at);
  return first < 128 && isPlain(lower.charCodeAt(at + 1)) ? (lower.charCodeAt(at + 1) << 8) | first | (1 << 16) : first;
}

export function listTargets({ terms }: Question, model?: Model): Targets {
  const targets = terms.flatMap(({ word, or = [], phrase, weight }, term): Target[] => {
    // Each word of a longer phrase is a term of its own.
    if (word.includes(" ")) return [];
    const forms = [word, ...or].map((form) => ({ root: findRoot(form), stem: stemEnglish(form), likeness: 1 }));
    const similar = model && !phrase ? model.related(word) : [];
    const related = similar.map(([root, cosine]) => ({ root, likeness: Math.min(cosine, MAX_LIKENESS) }));
    return [...forms, ...related].map((target) => ({ ...target, term, weight }));
  });
  return Map.groupBy(targets, ({ root }) => readTargetKey(root, 0));
}

/** Every match, in text order. Each part of a camelCase identifier counts as a word. */
export function findMatches(text: string, targets: Targets): Match[] {
  const lower = fold(text);
  const cased = lower.length === text.length ? text : lower;
  const matches: Match[] = [];
  for (let from = 0, to = 1, word = 0; from < lower.length; from = to++) {
    const isAscii = lower.charCodeAt(from) < 128;
    if (isAscii && !isPlain(lower.charCodeAt(from))) continue;
    while (isAscii && isPlain(lower.charCodeAt(to)) && !startsCamelPart(cased, to)) to++;
    word += 1;
    const candidates = targets.get(readTargetKey(lower, from));
    for (let i = 0, spotted = -1; candidates && i < candidates.length; i++) {
      const target = candidates[i] as Target;
      const end = from + target.root.length;
      if (target.term === spotted || !lower.startsWith(target.root, from)) continue;
      if (end < to && (!target.stem || stemEnglish(lower.slice(from, to)) !== target.stem)) continue;
      // Only the query's own word may span several parts of an identifier.
      if (end > to && isAscii && target.likeness < 1) continue;
      matches.push({ target, from, to: Math.max(end, to), word });
      spotted = target.term;
    }
  }
  return matches;
}

/** The summed weight of the matched terms. Each counts once, scaled by the likeness of its best match. */
export function weighMatches(matches: Match[]): number {
  const best = new Map<number, number>();
  for (const { target } of matches)
    best.set(target.term, Math.max(best.get(target.term) ?? 0, target.weight * target.likeness));
  return Math.sumPrecise(best.values());
}

/** The words of a hit's title and excerpt to highlight, as they are spelled there. */
export function listMatched({ memory, excerpt, targets }: Pick<Hit, "memory" | "excerpt" | "targets">): string[] {
  const matched = splitWords(`${memory.title} ${excerpt}`).flatMap((word) =>
    findMatches(word, targets)
      .filter(({ target }) => target.likeness >= HIGHLIGHTED_LIKENESS)
      .map(({ from, to }) => (/^[\x80-\u04ff]|[ßẞ]/.test(word) ? word : word.slice(from, to) || word)),
  );
  return [...new Set(matched)];
}

/** Word stems. The index stems English by itself; this is for looking in a text, and for other languages. */
import { stemmer as english } from "@orama/stemmers/english";

type Stemmer = { stemmer(word: string): string };

/** Each is loaded on first use, since most queries need none. */
const BY_SCRIPT: [RegExp, () => Stemmer][] = [
  [/^[а-я]+$/, () => require("@orama/stemmers/russian")],
  [/^[α-ω]+$/, () => require("@orama/stemmers/greek")],
];
/** A shorter start fits too many other words. */
const FEWEST_LETTERS = 3;

/** Porter's stem of a folded word. The library also drops the letter before "ion", which FTS5 rightly keeps. */
export function stemEnglish(word: string): string {
  const stem = english(word);
  return /^[st]ion/.test(word.slice(stem.length)) ? word.slice(0, stem.length + 1) : stem;
}

/** The start that a folded Russian or Greek word shares with its other forms. */
export function stemByScript(word: string): string | undefined {
  if (word < "α") return undefined;
  const stem = BY_SCRIPT.find(([script]) => script.test(word))?.[1]().stemmer(word.replace(/σ$/, "ς"));
  return stem && stem.length >= FEWEST_LETTERS ? word.slice(0, stem.length) : undefined;
}

/** The start that a folded word shares with its other forms: `polic` for `policy`. */
export function findRoot(word: string): string {
  const stem = stemByScript(word) ?? stemEnglish(word);
  return stem.length > 2 && (!word.startsWith(stem) || /[ei]$/.test(stem)) ? stem.slice(0, -1) : stem;
}

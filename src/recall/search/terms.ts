/** From what someone typed to the terms that are looked up. Nothing in a query is syntax, except a pair of quotes. */
import { fold, isStopWord, isUnspaced, pairsOf, partsOf, wordsOf } from "../../core/terms.ts";
import type { Phrase } from "../../store/keywords.ts";
import { sameAs } from "./short-forms.ts";

/** A longer query is read this far. */
export const QUERY_CHARS = 2000;
/** Each term has a bit in a 32-bit mask. */
const MAX_TERMS = 30;
const COMPOUND_WORDS = 8;

export interface Term extends Phrase {
  /** How it is written in a text, in lower case, when that differs from `words`. */
  spelling?: string;
  /** It is made of other terms, and adds to them. */
  compound?: boolean;
  /** It was in quotes. */
  required?: boolean;
}

function wordTerms(word: string): Term[] {
  if (isUnspaced(word)) {
    const pairs = pairsOf(word);
    return pairs.length > 0 ? pairs.map((words) => ({ words })) : [{ words: word, prefix: true }];
  }
  const parts = partsOf(word);
  return [
    { words: fold(word), compound: parts.length > 1 },
    ...(parts.length > 1 ? parts.map((part) => ({ words: fold(part) })) : []),
  ];
}

/** A path, flag or quotation, whose words must follow one another. */
function phraseTerm(text: string): Term {
  const words = wordsOf(text).flatMap((word) => (isUnspaced(word) && word.length > 1 ? pairsOf(word) : fold(word)));
  return { words: words.join(" "), spelling: fold(text).replace(/^[ -/:-@[-`{-~]+/, ""), compound: true };
}

/** Words like "the" are left out, unless there is nothing else. */
export function termsOf(text: string): Term[] {
  const quoted = [...text.matchAll(/(?<!\w)["“]([^"“”\n]{1,200})["”](?!\w)/g)].map(([, inner = ""]) => ({
    ...phraseTerm(inner),
    required: true,
  }));
  const compounds = (text.match(/[^\W_]+(?:[-_./:]+[^\W_]+)+/g) ?? []).map(phraseTerm).filter(({ words }) => {
    const count = words.split(" ").filter((word) => !isStopWord(word)).length;
    return count > 1 && count <= COMPOUND_WORDS;
  });
  const words = wordsOf(text).flatMap(wordTerms);
  const telling = words.filter((term) => !isStopWord(term.words));
  const terms = new Map<string, Term>();
  for (const term of [...quoted, ...(telling.length > 0 ? telling : words), ...compounds])
    if (term.words && !terms.has(term.words))
      terms.set(term.words, term.compound ? term : { ...term, or: sameAs(term.words) });
  // Of too many, the longest say most.
  const length = ({ words, required }: Term): number => (required ? QUERY_CHARS : Math.min(words.length, 12));
  return [...terms.values()].sort((a, b) => length(b) - length(a)).slice(0, MAX_TERMS);
}

/** Longest first. A word keeps at least the number of letters that goes with its ending. */
const ENDINGS = new Map([
  ..."ations ation ments ment ions ion ly".split(" ").map((ending) => [ending, 5] as const),
  ..."ings ing ies ied ed es e s y".split(" ").map((ending) => [ending, 3] as const),
]);

/** The start that a word shares with its other forms. The index has a real stemmer; this is for looking in a few texts. */
export function stemOf(word: string): string {
  let end = word.length;
  for (const [ending, kept] of ENDINGS) {
    if (word.length - ending.length < kept || !word.endsWith(ending)) continue;
    end -= ending.length;
    break;
  }
  return word.slice(0, end > 3 && word[end - 1] === word[end - 2] && word.charAt(end - 1) > "9" ? end - 1 : end);
}

/** Whether a stem with this after it is still a form of the same word. */
export function isEnding(rest: string, stem: string): boolean {
  const ending = rest[0] === stem.at(-1) && rest[0] !== "s" && rest.charAt(0) > "9" ? rest.slice(1) : rest;
  return (
    ending === "" ||
    ENDINGS.has(ending) ||
    (stem.length > 3 && /^(?:s?e[sd]|s?ing|ers?|ely|ements?|ate[sd]?)$/.test(ending))
  );
}

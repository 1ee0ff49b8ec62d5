/** Turns a typed query into the terms to look up. The only query syntax is a pair of quotes. */
import {
  fold,
  isStopWord,
  isUnspaced,
  SYMBOL_NAME,
  spellOut,
  splitIdentifier,
  splitWords,
  toBigrams,
} from "../../core/terms.ts";
import type { Lookup } from "../../store/keywords.ts";
import { findRoot, listShortForms, stemByScript } from "./stems.ts";

/** The rest of a longer query is ignored. */
export const QUERY_CHARS = 2000;
/** Each term has a bit in a 32-bit mask. */
const MAX_TERMS = 30;
const MAX_COMPOUNDS = 3;
const COMPOUND_WORDS = 8;

export interface Term extends Lookup {
  /** In lower case and without accents, as `fold` gives it. */
  word: string;
  /** A compound of other terms, or perhaps no real word. It has half weight, and is dropped if no memory has it. */
  minor?: boolean;
  /** For words that must be adjacent. The index has no positions, so this is tested on the memory's text. */
  phrase?: RegExp;
  /** The term was typed in quotes. */
  required?: boolean;
}

/** Chinese particles and question words, and Japanese endings, are the stop words of text without spaces. */
const UNSPACED_STOP_WORDS = /[的了是嗎吗呢吧麼么什怎哪我你這这那]|^[ぁ-ゖ]+$|[はをがにのでとも]/;

/** A particle after a Latin word, and question words. */
const KOREAN_GRAMMAR = /(?<=\w)[가-힣]{1,2}(?![가-힣])|(?<![가-힣])(?:왜|뭐|무엇|무슨|어떤|어떻|어디|언제)[가-힣]*/g;

/** Later pairs of a Korean word may be endings, so they are minor. A Han character has a meaning even alone. */
function makeUnspacedTerms(run: string): Term[] {
  const pairs = toBigrams(run);
  if (pairs.length === 0) return [{ word: run, all: [run], prefix: true }];
  const characters = (run.match(/[㐀-鿿]/g) ?? []).filter((character) => !UNSPACED_STOP_WORDS.test(character));
  const meaningful = pairs.filter((pair) => !UNSPACED_STOP_WORDS.test(pair));
  const words = meaningful.length > 0 ? meaningful : pairs;
  const ofPairs = words.map((word, at) => ({ word, all: [word], minor: at > 0 && run >= "가" }));
  return [...ofPairs, ...characters.map((word) => ({ word, all: [word], prefix: true, minor: true }))];
}

function makeWordTerm(word: string): Term {
  const stem = stemByScript(word);
  return stem ? { word, all: [stem], prefix: true } : { word, all: [word], or: listShortForms(word) };
}

function makeWordTerms(typed: string): Term[] {
  if (isUnspaced(typed)) return makeUnspacedTerms(typed);
  const parts = splitIdentifier(typed).map((part) => makeWordTerm(fold(part)));
  return parts.length > 1 ? [{ ...makeWordTerm(fold(typed)), minor: true }, ...parts] : parts;
}

/** The term for a path, a flag or a quotation, whose words must be adjacent. */
function makePhraseTerm(text: string): Term {
  const words = splitWords(text).map(fold);
  const all = words.flatMap((word) =>
    isUnspaced(word) && word.length > 1 ? toBigrams(word) : (stemByScript(word) ?? word),
  );
  const phrase = new RegExp(words.map(findRoot).join("[a-z]{0,7}[^a-z0-9]{0,8}"));
  return { word: words.join(" "), all, prefix: all.some((word) => word >= "α"), phrase, minor: true };
}

/** In the order typed. Words like "the" are left out, unless there is nothing else. */
export function parseTerms(text: string): Term[] {
  const quoted = [...text.matchAll(/(?<!\w)["“]([^"“”\n]{1,200})["”](?!\w)/g)].map(([, inner = ""]) => inner);
  const compounds = (text.match(/[^\W_]+(?:[-_./:]+[^\W_]+)+/g) ?? []).filter((compound) => {
    const count = splitWords(compound).filter((word) => !isStopWord(fold(word))).length;
    return count > 1 && count <= COMPOUND_WORDS;
  });
  const words = splitWords(text.replace(SYMBOL_NAME, " ").replace(KOREAN_GRAMMAR, " ")).flatMap(makeWordTerms);
  const meaningful = words.filter(({ word }) => !isStopWord(word));
  const names = (text.match(SYMBOL_NAME) ?? []).map((name) => ({ word: fold(name), all: [spellOut(name)] }));
  const terms = new Map<string, Term>();
  for (const term of [
    ...quoted.map((inner) => ({ ...makePhraseTerm(inner), required: true })),
    ...names,
    ...(meaningful.length + names.length > 0 ? meaningful : words),
    ...compounds.slice(0, MAX_COMPOUNDS).map(makePhraseTerm),
  ])
    if (term.word) terms.getOrInsert(term.word, term);
  // When there are too many terms, the shortest are dropped, since they say least.
  const length = ({ word, required }: Term): number => (required ? QUERY_CHARS : Math.min(word.length, 12));
  for (const { word } of [...terms.values()].sort((a, b) => length(b) - length(a)).slice(MAX_TERMS)) terms.delete(word);
  return [...terms.values()];
}

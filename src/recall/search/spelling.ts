/** Corrects a query word that no memory contains, if it is one typo away from an indexed word, or the start of one. */
import { fold, splitIdentifier, splitWords } from "../../core/terms.ts";
import type { Model } from "../../embed/model.ts";
import type { Db } from "../../store/database.ts";
import { findPostings, listIndexedWords, postingId } from "../../store/keywords.ts";
import { type Question, readQuestion } from "./question.ts";
import { findStem, stemByScript } from "./stems.ts";
import { readTexts } from "./texts.ts";

/** Shorter words are one typo away from too many others. */
const TYPO_LETTERS = 6;
const MAX_CORRECTED_WORDS = 2;
const TRIED_STEMS = 8;
const SAMPLED_MEMORIES = 4;

/** Whether two words differ by one letter that is added, dropped or changed, or by two that are swapped. */
function isOneTypoApart(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const agree = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  return agree(1, 1) || agree(1, 0) || agree(0, 1) || (a[at] === b[at + 1] && a[at + 1] === b[at] && agree(2, 2));
}

/** `word` must be folded, and its first two letters right. Only a query's last word may be `unfinished`. */
function correctWord(db: Db, word: string, unfinished: boolean, projectId?: number): string | undefined {
  const mayBeTypo = word.length >= TYPO_LETTERS;
  if (!/^[a-zα-ωа-я]{3,30}$/.test(word) || !(unfinished || mayBeTypo)) return undefined;
  const own = findStem(word);
  const isMeant = (other: string): boolean =>
    (unfinished && other.startsWith(word)) || (mayBeTypo && isOneTypoApart(word, other));
  // The index holds stems, which may be shorter than what was typed: `migrati` starts a word whose stem is `migrat`.
  const isNear = (stem: string): boolean =>
    isMeant(stem) ||
    isOneTypoApart(own, stemByScript(stem) ?? stem) ||
    (stem.length > 3 && isOneTypoApart(word.slice(0, stem.length), stem));
  for (const stem of listIndexedWords(db, word.slice(0, 2)).filter(isNear).slice(0, TRIED_STEMS)) {
    const ids = findPostings(db, { all: [stem], prefix: true }, projectId, SAMPLED_MEMORIES).map(postingId);
    const words = readTexts(db, ids).flatMap(({ content }) => splitWords(content).flatMap(splitIdentifier).map(fold));
    const meant =
      words.find(isMeant) ??
      (mayBeTypo ? words.find((other) => other[0] === word[0] && isOneTypoApart(own, findStem(other))) : undefined);
    if (meant) return meant;
  }
  return undefined;
}

/** The question with its unknown words corrected. A word is unknown if neither the memories nor the model have it. */
export function correctSpelling(db: Db, question: Question, model?: Model): Question {
  const { terms, filter } = question;
  // A correction could reveal a word from a project that must not be shown.
  if (filter.exceptProjects?.length) return question;
  const unknown = terms.filter(({ word, postings }) => postings.length === 0 && !model?.knows(word));
  let text = question.text;
  for (const { word } of unknown.sort((a, b) => b.word.length - a.word.length).slice(0, MAX_CORRECTED_WORDS)) {
    const typed = splitWords(text).find((each) => fold(each) === word);
    const mended = typed && correctWord(db, word, text.endsWith(typed), filter.projectId);
    if (mended) text = text.replace(new RegExp(`(?<![A-Za-z])${typed}(?![A-Za-z])`), mended);
  }
  return text === question.text ? question : readQuestion(db, text, filter);
}

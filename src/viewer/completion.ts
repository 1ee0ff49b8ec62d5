/** Search looks for whole words, and someone who is typing has mostly half of one. */
import { fold, isStopWord, isUnspaced, partsOf, wordsOf } from "../core/terms.ts";
import type { Db } from "../store/database.ts";
import { type Phrase, postingsOf, SESSION_TAGS } from "../store/keywords.ts";
import { memoriesById } from "../store/memories.ts";

/** A shorter start fits too many words to say anything. */
const FEWEST_LETTERS = 3;
/** The index holds stems, so the end of what was typed may be missing there: `migrati` is found under `migrat`. */
const ENDING_LETTERS = 5;
const SAMPLED_MEMORIES = 24;

function wordsIn(db: Db, phrase: Phrase, projectId: number | undefined): string[] {
  const postings = postingsOf(db, phrase, projectId, SAMPLED_MEMORIES);
  const ids = postings.map((posting) => Math.floor(posting / SESSION_TAGS));
  return memoriesById(db, ids)
    .flatMap(({ title, text, facts }) => wordsOf([title, text, ...facts].join(" ")))
    .flatMap((word) => [...new Set([word, ...partsOf(word)])]);
}

/** The query with its last word finished, when the project has no such word but has one that starts so. */
export function completed(db: Db, query: string, projectId: number | undefined): string | undefined {
  const last = wordsOf(query).at(-1) ?? "";
  const start = fold(last);
  if (!query.endsWith(last) || start.length < FEWEST_LETTERS || isUnspaced(last) || isStopWord(start)) return undefined;
  if (postingsOf(db, { words: start }, projectId, 1).length > 0) return undefined;
  for (let length = start.length; length >= Math.max(FEWEST_LETTERS, start.length - ENDING_LETTERS); length--) {
    const phrase = { words: start.slice(0, length), prefix: length === start.length };
    const words = wordsIn(db, phrase, projectId).filter((word) => fold(word).startsWith(start));
    const [commonest] = [...Map.groupBy(words, fold).values()].sort((a, b) => b.length - a.length);
    if (commonest?.[0]) return query + commonest[0].slice(last.length);
  }
  return undefined;
}

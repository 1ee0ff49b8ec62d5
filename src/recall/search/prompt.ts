/** The few memories that match a prompt so well that they are worth the agent's attention unasked. */
import type { Place } from "../../core/place.ts";
import { fold, isStopWord, splitWords } from "../../core/terms.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { type Hit, listHits } from "./hits.ts";
import { type Question, readQuestion } from "./question.ts";
import { rankBlocks } from "./rank.ts";
import { QUERY_CHARS } from "./terms.ts";

const MOST_HITS = 5;
const CONSIDERED = 12;
/** One memory must be this strong, and hold this share of the prompt. */
const SURE_STRENGTH = 0.85;
const SURE_SHARE = 0.4;
/** The others must score within this of the best one. */
const LIKELY_GAP = 2;

/**
 * Strength is the geometric mean of how much a memory shares with the prompt, counted in rare words, and of the
 * share of the prompt which that is. One shared word is never enough, however rare.
 */
function isSure({ shares, held, rareWords }: Question, id: number): boolean {
  const [share, bits] = [shares[id] ?? 0, held[id] ?? 0];
  return share * Math.sqrt(rareWords) >= SURE_STRENGTH && share >= SURE_SHARE && (bits & (bits - 1)) !== 0;
}

/** Best first. Related words and vectors are guesses, so only the prompt's own words count. */
export function recallForPrompt(db: Db, prompt: string, filter: MemoryFilter, place?: Place): Hit[] {
  const text = prompt.slice(0, QUERY_CHARS).toWellFormed();
  if (splitWords(text).every((word) => isStopWord(fold(word)))) return [];
  const question = readQuestion(db, text, filter);
  if (!question.ids.some((id) => isSure(question, id))) return [];
  const [block = []] = rankBlocks(db, question);
  // A summary only retells its session's other memories, and unlike them is never superseded.
  const best = block
    .slice(0, CONSIDERED)
    .filter(({ superseded, kind, features }) => !superseded && !features.narration && kind !== "summary");
  if (!best.some(({ id }) => isSure(question, id))) return [];
  const likely = best.filter(({ score }) => score >= (best[0]?.score ?? 0) - LIKELY_GAP);
  const hits = listHits(db, likely.values(), place).filter(({ freshness }) => freshness !== "gone");
  return [...hits.take(MOST_HITS)];
}

/** The few memories that match a prompt so well that they are worth the agent's attention unasked. */
import type { Memory } from "../../core/memory.ts";
import type { Place } from "../../core/place.ts";
import { fold, isStopWord, wordsOf } from "../../core/terms.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { distinct, type Hit, judge } from "./hits.ts";
import type { Matches } from "./match.ts";
import { askOf } from "./question.ts";
import { bestFirst, ranked, take } from "./rank.ts";
import { isNarration } from "./score.ts";
import { QUERY_CHARS } from "./terms.ts";

const MOST_HITS = 5;
const CONSIDERED = 12;
/** One memory must be this strong, and hold this share of the prompt. */
const SURE_STRENGTH = 0.85;
const SURE_SHARE = 0.4;
/** The others must score this share of the best one's. */
const LIKELY_SHARE = 0.6;

/**
 * Strength is the geometric mean of how much a memory shares with the prompt, counted in unique words, and of the
 * share of the prompt which that is. One shared word is never enough, however rare.
 */
function isSure({ own, held, total, unique }: Matches, id: number): boolean {
  const [shared, bits] = [own[id] ?? 0, held[id] ?? 0];
  return (
    shared >= SURE_STRENGTH * Math.sqrt(total * unique) && shared >= SURE_SHARE * total && (bits & (bits - 1)) !== 0
  );
}

/** A built-in summary only retells its session's other memories, and unlike them is never superseded. */
function isRetelling({ kind, observer }: Memory): boolean {
  return kind === "summary" && observer === "builtin";
}

export function recallForPrompt(db: Db, prompt: string, filter: MemoryFilter, place?: Place): Hit[] {
  const text = prompt.slice(0, QUERY_CHARS).toWellFormed();
  if (wordsOf(text).every((word) => isStopWord(fold(word)))) return [];
  // Related words and vectors are guesses, so only the prompt's own words count.
  const question = askOf(db, text, filter);
  const { matches } = question;
  if (!matches.ids.some((id) => isSure(matches, id))) return [];
  const best = take(ranked(db, question), CONSIDERED).filter(
    ({ memory }) => memory.supersededAt === null && !isNarration(memory) && !isRetelling(memory),
  );
  if (!best.some(({ memory }) => isSure(matches, memory.id))) return [];
  const floor = (best[0]?.score ?? 0) * LIKELY_SHARE;
  const likely = judge(
    db,
    best.filter(({ score }) => score >= floor),
    place,
  ).filter(({ freshness }) => freshness !== "gone");
  return take(distinct(likely.sort(bestFirst), question.marks), MOST_HITS).filter((hit) => !hit.redundant);
}

/**
 * Orders the memories that match a query. They are read and scored in blocks of a fixed size, the most promising block
 * first, so a later page continues an earlier one exactly.
 */
import type { Model } from "../../embed/model.ts";
import type { SemanticQuery } from "../../embed/nearest.ts";
import type { Db } from "../../store/database.ts";
import { wantsPassages } from "../../store/filter.ts";
import { SOURCES } from "../../store/migrations/passages.ts";
import { filterIds, filterLazily, listByTime } from "../listing.ts";
import { type Measured, measureAll, score } from "./features.ts";
import { listTargets, type Targets } from "./matches.ts";
import { findPeriod } from "./period.ts";
import { type Question, weighNearby } from "./question.ts";
import { findConclusions, readTexts } from "./texts.ts";
import { WEIGHTS } from "./weights.ts";

const BLOCK = { byWords: 32, byMeaning: 12, concluded: 8 };
/** Candidates are chosen from the index alone: by their terms, their neighbours' terms and their kind of source. */
const NEARBY_SHARE = 0.4;
const SOURCE_BONUSES = [0.4, 0.25, 0.15, 0.1, 0.4];
const PERIOD_BONUS = 0.4;
const PERIOD_MEMORIES = 20_000;
/** Below this score a hit is weak. It is what a question's best match usually scores in the wrong project. */
const WEAK_SCORE = 8.6;
/** Below this, a memory that shares no word with the query is not about it. */
const MIN_COSINE = 0.2;

export interface Ranked extends Measured {
  /** The log probability that this is the answer, assuming that the answer is in the first block. */
  score: number;
  weak: boolean;
  targets: Targets;
}

/** Highest rating first, then highest id. Many ids share a rating, and each such group is sorted only when reached. */
export function* sortLazily(ids: number[], rate: (id: number) => number): Generator<number> {
  const groups = Map.groupBy(ids, (id) => Math.round(rate(id) * 10_000));
  const sortDown = (numbers: Iterable<number>): Int32Array => Int32Array.from(numbers).sort().reverse();
  for (const rating of sortDown(groups.keys())) yield* sortDown(groups.get(rating) ?? []);
}

/** The memories that hold a term or are of the period, the most promising first. */
function listCandidates(question: Question, dated: Set<number>): Generator<number> {
  const { ids, shares, sources, filter } = question;
  const matching = wantsPassages(filter) ? ids : ids.filter((id) => SOURCES[sources[id] ?? 0] === "fact");
  const estimate = (id: number): number =>
    (shares[id] ?? 0) +
    NEARBY_SHARE * weighNearby(question, id, -2, 2) +
    (SOURCE_BONUSES[sources[id] ?? 0] ?? 0) +
    (dated.has(id) ? PERIOD_BONUS : 0);
  return sortLazily(dated.size > 0 ? [...dated.union(new Set(matching))] : matching, estimate);
}

const bestFirst = (a: Ranked, b: Ranked): number => b.score - a.score || b.time - a.time;

/** Scores are log probabilities, so this is the score for "one of these is the answer". */
const sumScores = (all: Ranked[]): number => Math.log(all.reduce((sum, { score }) => sum + Math.exp(score), 0) || 1);

/** Each block is best first. With a model, related words stand in for the query's own. */
export function* rankBlocks(db: Db, question: Question, model?: Model, meaning?: SemanticQuery): Generator<Ranked[]> {
  const { filter, held, terms } = question;
  const targets = listTargets(question, model);
  const period = findPeriod(question.text);
  const during = period && { projectId: filter.projectId, since: period.since, until: period.toldUntil };
  const dated = new Set(during && listByTime(db, during, "newest", PERIOD_MEMORIES));
  const byWords = filterLazily(db, listCandidates(question, dated), filter, BLOCK.byWords).chunks(BLOCK.byWords);
  const byMeaning = filterLazily(db, meaning?.nearest ?? [].values(), filter, BLOCK.byMeaning).chunks(BLOCK.byMeaning);
  const seen = new Set<number>();
  let total: number | undefined;
  for (;;) {
    const worded = byWords.next().value ?? [];
    // When every memory of a full block has every term, one that is only close in meaning cannot come first.
    const isFull = worded.length === BLOCK.byWords && worded.every((id) => held[id] === 2 ** terms.length - 1);
    const chosen = [...worded, ...(isFull ? [] : (byMeaning.next().value ?? []))];
    // The match may be a prompt, output or narration, while the turn's last reply has the answer in other words.
    const concluding = filterIds(db, findConclusions(db, worded.slice(0, BLOCK.concluded)), filter);
    const ids = [...new Set([...chosen, ...concluding]).difference(seen)];
    const cosines = meaning?.readCosines(ids) ?? new Map<number, number>();
    const block = measureAll(question, readTexts(db, ids), { targets, dated, cosines }).flatMap((text) => {
      const { id, features } = text;
      // A static model also rates texts as close when they share word fragments, so a related word is required too.
      const isClose = (cosines.get(id) ?? 0) >= MIN_COSINE && (!meaning?.static || features.relatedWords);
      if (!(held[id] || dated.has(id) || features.answersPrompt || isClose)) return [];
      const points = score(features, WEIGHTS);
      return { ...text, targets, score: points, weak: points < WEAK_SCORE };
    });
    if (block.length === 0 && !chosen.some((id) => seen.has(id))) return;
    total ??= sumScores(block);
    for (const each of block) {
      seen.add(each.id);
      each.score -= total;
    }
    yield block.sort(bestFirst);
  }
}

/** Merges the rankings of several wordings of a question. A memory's probability is its mean over them. */
export function* fuse(wordings: Iterator<Ranked[], undefined>[]): Generator<Ranked> {
  const seen = new Set<number>();
  for (;;) {
    const blocks = wordings.map((blocks) => blocks.next().value);
    if (!blocks.some(Boolean)) return;
    const found = blocks.flatMap((block) => block ?? []).filter(({ id }) => !seen.has(id));
    const fused = [...Map.groupBy(found.sort(bestFirst), ({ id }) => id).values()].map((same) => ({
      ...(same[0] as Ranked),
      weak: same.every(({ weak }) => weak),
      score: sumScores(same) - Math.log(wordings.length),
    }));
    for (const { id } of fused) seen.add(id);
    yield* fused.sort(bestFirst);
  }
}

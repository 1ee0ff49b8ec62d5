/**
 * Orders the memories that match a query. They are read and scored in blocks of a fixed size, the most promising block
 * first, so a later page continues an earlier one exactly.
 */
import type { Meaning } from "../../embed/nearest.ts";
import type { Db } from "../../store/database.ts";
import { wantsPassages } from "../../store/filter.ts";
import { SOURCES } from "../../store/migrations/passages.ts";
import { idsAmong } from "../listing.ts";
import { describeAll, type Features, score } from "./features.ts";
import { matchTerms, type Question } from "./question.ts";
import { parseTerms } from "./terms.ts";
import { findConclusions, readTexts, type Text } from "./texts.ts";
import { WEIGHTS } from "./weights.ts";

const BLOCK = { byWords: 32, byMeaning: 12, concluded: 8 };
/** Candidates are chosen from the index alone: by their terms, their neighbours' terms and their place in `SOURCES`. */
const NEARBY_SHARE = 0.4;
const HEAD_STARTS = [0.4, 0.25, 0.15, 0.1, 0.4];
const PERIOD_HEAD_START = 0.4;
const WEAK_SCORE = 8.5;
/** Below this, a memory that shares no word with the query is not about it. */
const LEAST_COSINE = 0.2;

export interface Ranked extends Text {
  features: Features;
  /** The logarithm of its chance to be the answer, if one of the first block is. */
  score: number;
  /** Whether it scores no better than a question's best match usually does in the wrong project. */
  weak: boolean;
  question: Question;
}

/** Best first, and the newer of equals. It sorts only as far as it is read. */
function* sortLazily(ids: number[], rate: (id: number) => number): Generator<number> {
  const keys = new Float64Array(ids.length);
  let best = 0;
  for (let i = 0; i < ids.length; i++) {
    keys[i] = Math.round(rate(ids[i] as number) * 10_000) * 2 ** 32 + (ids[i] as number);
    best = Math.max(best, keys[i] as number);
  }
  for (let upper = best, lower = 0; upper > 0; upper = lower) {
    lower = upper < best / 8 ? 0 : upper * 0.7;
    const band: number[] = [];
    for (let i = 0; i < keys.length; i++)
      if ((keys[i] as number) > lower && (keys[i] as number) <= upper) band.push(keys[i] as number);
    for (const key of Float64Array.from(band).sort().reverse()) yield key % 2 ** 32;
  }
}

/** Unlike an iterator's own `take`, this leaves it open. */
export function take<Item>(items: Iterator<Item>, count: number): Item[] {
  const taken: Item[] = [];
  while (taken.length < count) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

const bestFirst = (a: Ranked, b: Ranked): number => b.score - a.score || b.time - a.time;

const addChances = (all: Ranked[]): number => Math.log(all.reduce((sum, { score }) => sum + Math.exp(score), 0) || 1);

/** Each block is best first. */
export function* rankBlocks(db: Db, question: Question, meaning?: Meaning): Generator<Ranked[]> {
  const { matches, dated, quoted, filter } = question;
  const estimate = (id: number): number =>
    (matches.own[id] ?? 0) +
    NEARBY_SHARE * matches.nearby(id, -2, 2) +
    (HEAD_STARTS[matches.sources[id] ?? 0] as number);
  const matching = wantsPassages(filter)
    ? matches.ids
    : matches.ids.filter((id) => SOURCES[matches.sources[id] ?? 0] === "fact");
  const candidates = dated.size > 0 ? [...dated.union(new Set(matching))] : matching;
  const promising = sortLazily(candidates, (id) => estimate(id) + (dated.has(id) ? PERIOD_HEAD_START : 0));
  // The filter is tried on every candidate, if need be, so no match hides behind better ones that fail it.
  function* passing(all: Iterator<number>, first: number): Generator<number> {
    for (let count = first, ids = take(all, count); ids.length > 0; count *= 2, ids = take(all, count))
      yield* idsAmong(db, quoted ? ids.filter(quoted) : ids, filter);
  }
  const byWords = passing(promising, BLOCK.byWords);
  const byMeaning = passing(meaning?.nearest ?? [].values(), BLOCK.byMeaning);
  const seen = new Set<number>();
  let total: number | undefined;
  for (;;) {
    const worded = take(byWords, BLOCK.byWords);
    // While a whole block holds every term, what is only close in meaning cannot come first.
    const isFull =
      worded.length === BLOCK.byWords && worded.every((id) => matches.held[id] === 2 ** matches.terms.length - 1);
    const close = isFull ? [] : take(byMeaning, BLOCK.byMeaning);
    if (worded.length + close.length === 0) return;
    // A prompt, an output or narration may match where the reply that ends the turn has the answer in other words.
    const concluding = quoted ? [] : idsAmong(db, findConclusions(db, worded.slice(0, BLOCK.concluded)), filter);
    const ids = [...new Set([...worded, ...close, ...concluding]).difference(seen)];
    const cosines = meaning?.readCosines(ids) ?? new Map<number, number>();
    const texts = readTexts(db, ids);
    const block = describeAll(question, texts, cosines).flatMap((features, index): Ranked[] => {
      const text = texts[index] as Text;
      // A static model also finds texts close for sharing pieces of words, so one of their words must be related too.
      const isClose = (cosines.get(text.id) ?? 0) >= LEAST_COSINE && (!meaning?.static || features.relatedWords);
      if (!(matches.held[text.id] || dated.has(text.id) || features.answersPrompt || isClose)) return [];
      const points = score(features, WEIGHTS);
      return [{ ...text, features, question, score: points, weak: points < WEAK_SCORE }];
    });
    if (block.length === 0 && [...worded, ...close].every((id) => !seen.has(id))) return;
    total ??= addChances(block);
    for (const each of block) {
      seen.add(each.id);
      each.score -= total;
    }
    yield block.sort(bestFirst);
  }
}

/** One order for several wordings of a question. A memory's chance is its mean over them. */
export function* fuse(wordings: Iterator<Ranked[]>[]): Generator<Ranked> {
  const seen = new Set<number>();
  for (;;) {
    const blocks = wordings.flatMap((blocks) => take(blocks, 1));
    if (blocks.length === 0) return;
    const found = blocks.flat().filter(({ id }) => !seen.has(id));
    const fused = [...Map.groupBy(found.sort(bestFirst), ({ id }) => id).values()].map((same) => ({
      ...(same[0] as Ranked),
      weak: same.every(({ weak }) => weak),
      score: addChances(same) - Math.log(wordings.length),
    }));
    for (const { id } of fused) seen.add(id);
    yield* fused.sort(bestFirst);
  }
}

/** The ids of the memories of a project that share the most with a text, by the keyword index alone. */
export function findByWords(db: Db, text: string, projectId: number | undefined, count: number): number[] {
  const { ids, own } = matchTerms(db, parseTerms(text), { projectId });
  const best = sortLazily(ids, (id) => own[id] ?? 0);
  return take(best, count);
}

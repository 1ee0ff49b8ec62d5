/**
 * Orders the memories that match a query. They are read and judged in blocks of a fixed size, best block first, so a
 * later page continues an earlier one exactly.
 */
import type { Memory } from "../core/memory.ts";
import { isOutput } from "../core/slices.ts";
import { fold, isStopWord, wordsOf } from "../core/terms.ts";
import type { Model } from "../embed/model.ts";
import type { Db } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { answerOf, idsAmong, idsByTime } from "../store/listing.ts";
import { memoriesById } from "../store/memories.ts";
import { cosinesOf } from "../store/nearest.ts";
import { type Matches, matchTerms } from "./match.ts";
import { periodOf } from "./period.ts";
import { stemOf, termsOf } from "./terms.ts";

const BLOCK = 48;
const VECTOR_BLOCK = 12;
/** Below this, a memory that shares no word with the query is not about it. */
const LEAST_COSINE = 0.35;
const WORD_ORDER_SHARE = 0.3;
const ANSWER_SHARE = 0.75;
const ANSWERED_PROMPTS = 3;
const PERIOD_FACTOR = 2;
const PERIOD_MEMORIES = 20_000;
/** For what was superseded, and for narration. */
const MINOR_FACTOR = 0.6;
const NARRATION_CHARS = 100;
/** Output, summaries and outcomes hold many words, so they match by chance more often. */
const WORDY_FACTOR = 0.85;
/** Of a memory that holds every term and has no vector. */
const ASSUMED_COSINE = 0.6;

/** A server's model reads sentences, where the local one only adds up words. */
export const MEANING_WEIGHTS = { local: 1, endpoint: 3, none: 0 };

/** The query as a vector. */
export interface Meaning {
  vector: Int8Array;
  /** What a cosine of 1 is worth, where holding every term is worth 1. */
  weight: number;
  /** Memories that may be close to it, closest first. */
  nearest: number[];
}

export interface Question {
  text: string;
  filter: MemoryFilter;
  matches: Matches;
  /** The memories of the period that it names. */
  dated: Set<number>;
  /** Whether a memory holds what was quoted. Undefined when nothing was, or nothing holds it. */
  quoted?(id: number): boolean;
}

export interface Ranked {
  memory: Memory;
  score: number;
}

export function askOf(db: Db, text: string, filter: MemoryFilter, model?: Model): Question {
  const matches = matchTerms(db, termsOf(text), filter, model);
  const required = matches.terms.reduce((bits, term, index) => bits | (term.required ? 1 << index : 0), 0);
  const quoted = (id: number): boolean => ((matches.held[id] ?? 0) & required) === required;
  const period = periodOf(text);
  const dated = new Set(period && idsByTime(db, { projectId: filter.projectId, ...period }, "newest", PERIOD_MEMORIES));
  return { text, filter, matches, dated, quoted: required && matches.ids.some(quoted) ? quoted : undefined };
}

/** Best first, and the newer of equals. It sorts only as far as it is read. */
function* byScore(ids: number[], scoreOf: (id: number) => number): Generator<number> {
  const keys = new Float64Array(ids.length);
  let best = 0;
  for (let i = 0; i < ids.length; i++) {
    keys[i] = Math.round(scoreOf(ids[i] as number) * 1000) * 2 ** 32 + (ids[i] as number);
    best = Math.max(best, keys[i] as number);
  }
  for (let upper = best; upper > 0; ) {
    const lower = upper < best / 8 ? 0 : upper * 0.7;
    const band: number[] = [];
    for (let i = 0; i < keys.length; i++)
      if ((keys[i] as number) > lower && (keys[i] as number) <= upper) band.push(keys[i] as number);
    for (const key of Float64Array.from(band).sort().reverse()) yield key % 2 ** 32;
    upper = lower;
  }
}

export function take<Item>(items: Iterator<Item>, count: number): Item[] {
  const taken: Item[] = [];
  while (taken.length < count) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

/** The filter is tried on every candidate, if need be, so no match hides behind better ones that fail it. */
function* passing(
  db: Db,
  candidates: Iterator<number>,
  { filter, quoted }: Question,
  first: number,
): Generator<number> {
  for (let count = first, ids = take(candidates, count); ids.length > 0; count *= 2, ids = take(candidates, count))
    yield* idsAmong(db, quoted ? ids.filter(quoted) : ids, filter);
}

/** Gives the weight of the query's pairs of words that a text has in the same order. */
function wordOrderOf({ text, matches }: Question): (text: string) => number {
  const weightOf = (word: string): number => matches.terms.find(({ words }) => words === word)?.weight ?? 0;
  const words = wordsOf(text).map(fold);
  const pairs = words.slice(1, 40).flatMap((second, index) => {
    const first = words[index] as string;
    const weight = weightOf(first) + weightOf(second);
    return weight > 0 ? { first: isStopWord(first) ? first : stemOf(first), second: stemOf(second), weight } : [];
  });
  const patterns = pairs.map(({ first, second }) => new RegExp(`${first}[a-z]{0,4}[^a-z]{0,3}${second}`));
  return (own) => {
    const lower = own.toLowerCase();
    return pairs.reduce(
      (sum, { first, second, weight }, index) =>
        sum + (lower.includes(first) && lower.includes(second) && patterns[index]?.test(lower) ? weight : 0),
      0,
    );
  };
}

function contentOf({ title, facts, text }: Memory): string {
  return [title, ...facts, text].join("\n");
}

/** A prompt that matches is a question that was asked before, so its turn's answer matches too. */
function withAnswers(db: Db, block: Ranked[], filter: MemoryFilter, seen: Set<number>): Ranked[] {
  const prompts = block.filter(({ memory }) => memory.kind === "passage" && memory.type === "prompt");
  for (const { memory, score } of prompts.slice(0, ANSWERED_PROMPTS)) {
    const id = memory.turnId === null ? undefined : answerOf(db, memory.turnId);
    if (id === undefined) continue;
    const known = block.find((other) => other.memory.id === id);
    if (known) known.score = Math.max(known.score, score * ANSWER_SHARE);
    if (seen.has(id)) continue;
    seen.add(id);
    for (const answer of memoriesById(db, idsAmong(db, [id], filter)))
      block.push({ memory: answer, score: score * ANSWER_SHARE });
  }
  return block;
}

/** A line such as "Now let me check the tests:", which announces work and says nothing of it. */
export function isNarration({ type, text }: Memory): boolean {
  return type === "reply" && text.length < NARRATION_CHARS && text.endsWith(":");
}

function standingOf(memory: Memory): number {
  const { kind, type, role, supersededAt } = memory;
  const wordy = kind === "passage" ? isOutput(type) : kind === "summary" || role === "outcome";
  return (wordy ? WORDY_FACTOR : 1) * (supersededAt !== null || isNarration(memory) ? MINOR_FACTOR : 1);
}

export const bestFirst = (a: Ranked, b: Ranked): number => b.score - a.score || b.memory.time - a.memory.time;

export function* ranked(db: Db, question: Question, meaning?: Meaning): Generator<Ranked> {
  const { ids, scores, total } = question.matches;
  // Being of the period is a weak match in itself, which is all that "what did we do yesterday" has.
  const keywordScore = (id: number): number =>
    question.dated.has(id) ? ((scores[id] ?? 0) + total / 10) * PERIOD_FACTOR : (scores[id] ?? 0);
  const candidates = question.dated.size > 0 ? [...question.dated.union(new Set(ids))] : ids;
  const byWords = passing(db, byScore(candidates, keywordScore), question, BLOCK);
  const byMeaning = passing(db, (meaning?.nearest ?? []).values(), question, VECTOR_BLOCK);
  const wordOrder = wordOrderOf(question);
  const seen = new Set<number>();
  for (;;) {
    const next = [...take(byWords, BLOCK), ...take(byMeaning, VECTOR_BLOCK)];
    if (next.length === 0) return;
    const fresh = [...new Set(next).difference(seen)];
    const cosines = meaning && cosinesOf(db, meaning.vector, fresh);
    const relevant = fresh.filter((id) => keywordScore(id) > 0 || (cosines?.get(id) ?? 0) >= LEAST_COSINE);
    if (relevant.length === 0 && fresh.length === next.length) return;
    for (const id of relevant) seen.add(id);
    const block = memoriesById(db, relevant).map((memory) => {
      const words = (keywordScore(memory.id) + WORD_ORDER_SHARE * wordOrder(contentOf(memory))) / total;
      // With no vector, a memory is taken to be about as close in meaning as it is in words.
      const cosine =
        cosines?.get(memory.id) ?? Math.min(1, (question.matches.own[memory.id] ?? 0) / total) * ASSUMED_COSINE;
      return { memory, score: (words + (meaning?.weight ?? 0) * cosine) * standingOf(memory) };
    });
    yield* (question.quoted ? block : withAnswers(db, block.sort(bestFirst), question.filter, seen)).sort(bestFirst);
  }
}

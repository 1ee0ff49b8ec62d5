/**
 * Orders the memories that match a query. They are read and judged in blocks of a fixed size, best block first, so a
 * later page continues an earlier one exactly.
 */

import { cosinesOf } from "../../embed/nearest.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { memoriesById } from "../../store/memories.ts";
import { answerOf, gistsOfTurns, idsAmong } from "../listing.ts";
import { matchTerms } from "./match.ts";
import type { Question } from "./question.ts";
import { type Ranked, scored, withPeriod } from "./score.ts";
import { termsOf } from "./terms.ts";

const BLOCK = 48;
const VECTOR_BLOCK = 24;
const LENDING_MATCHES = 16;
/** Below this, a memory that shares no word with the query is not about it. */
const LEAST_COSINE = 0.2;
const ANSWER_SHARE = 0.75;
const ANSWERED_PROMPTS = 3;

/** What a cosine of 1 is worth. A server's model reads sentences, where a static one only adds up words. */
const MEANING_WEIGHTS = { static: 1, server: 3 };

/** The query as a vector. */
export interface Meaning {
  vector: Int8Array;
  static: boolean;
  /** Memories that may be close to it, closest first. */
  nearest: number[];
}

/** Best first, and the newer of equals. It sorts only as far as it is read. */
export function* byScore(ids: number[], scoreOf: (id: number) => number): Generator<number> {
  const keys = new Float64Array(ids.length);
  let best = 0;
  for (let i = 0; i < ids.length; i++) {
    keys[i] = Math.round(scoreOf(ids[i] as number) * 10_000) * 2 ** 32 + (ids[i] as number);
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

export const bestFirst = (a: Ranked, b: Ranked): number => b.score - a.score || b.memory.time - a.memory.time;

export function* ranked(db: Db, question: Question, meaning?: Meaning): Generator<Ranked> {
  const { ids, held, scoreOf, total } = question.matches;
  const { dated, quoted, filter } = question;
  const candidates = dated.size > 0 ? [...dated.union(new Set(ids))] : ids;
  const promising = byScore(candidates, (id) => withPeriod(question, id, scoreOf(id) / total));
  const byWords = passing(db, promising, question, BLOCK);
  const byMeaning = passing(db, (meaning?.nearest ?? []).values(), question, VECTOR_BLOCK);
  const seen = new Set<number>();
  for (;;) {
    const worded = take(byWords, BLOCK);
    const next = [...worded, ...take(byMeaning, VECTOR_BLOCK)];
    if (next.length === 0) return;
    // A turn's output and narration match by their many words, where its conclusion may be close only in meaning.
    const gists = meaning && !quoted ? idsAmong(db, gistsOfTurns(db, worded.slice(0, LENDING_MATCHES)), filter) : [];
    const fresh = [...new Set([...next, ...gists]).difference(seen)];
    const cosines = meaning ? cosinesOf(db, meaning.vector, fresh) : new Map<number, number>();
    const isClose = (id: number): boolean => (cosines.get(id) ?? 0) >= LEAST_COSINE;
    const isMatch = (id: number): boolean => Boolean(held[id]) || dated.has(id);
    const weight = meaning ? MEANING_WEIGHTS[meaning.static ? "static" : "server"] : 0;
    const memories = memoriesById(
      db,
      fresh.filter((id) => isMatch(id) || isClose(id)),
    );
    // A static model also finds texts close for sharing pieces of words, so one of their words must be related too.
    const block = scored(question, memories, { weight, cosines })
      .filter(({ memory, spotted }) => spotted || !meaning?.static || isMatch(memory.id))
      .sort(bestFirst);
    if (block.length === 0 && next.every((id) => !seen.has(id))) return;
    for (const { memory } of block) seen.add(memory.id);
    yield* quoted ? block : withAnswers(db, block, filter, seen).sort(bestFirst);
  }
}

/** The ids of the memories of a project that share the most with a text, by the keyword index alone. */
export function findByWords(db: Db, text: string, projectId: number, count: number): number[] {
  const { ids, own } = matchTerms(db, termsOf(text), { projectId });
  return take(
    byScore(ids, (id) => own[id] ?? 0),
    count,
  );
}

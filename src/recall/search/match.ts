/**
 * Scores every memory that holds a term of the query, from the index alone. A term counts by its rarity. A memory also
 * gains from the terms around it and elsewhere in its session.
 */
import type { Db } from "../../store/database.ts";
import { isNarrow, type MemoryFilter } from "../../store/filter.ts";
import { type Extent, extentOf, type Posting, postingsOf, SESSION_TAGS, tagOf } from "../../store/keywords.ts";
import type { Term } from "./terms.ts";

const COMPOUND_SHARE = 0.5;
const NEIGHBOUR_SHARE = 0.5;
const SESSION_SHARE = 0.35;

/** A term with more postings than this is common. Common terms are read while the budget lasts, rarest first. */
const COMMON_POSTINGS = 2000;
const POSTINGS_BUDGET = 30_000;
const FEWEST_TERMS = 2;
/** A young project says little about which words are common, so it counts as this large. */
const FEWEST_MEMORIES = 500;

export interface WeighedTerm extends Term {
  weight: number;
  postings: Posting[];
}

export interface Matches {
  terms: WeighedTerm[];
  /** The weight of all terms together. */
  total: number;
  /** The weight of a term that only one memory holds. */
  unique: number;
  /** Every memory that holds a term, in no order. */
  ids: number[];
  /** By id: the weight of the terms that a memory holds itself. */
  own: Float32Array;
  /** The weight that a memory gains from its neighbours and its session. It need not hold a term itself. */
  contextOf(id: number, sessionId: number | null): number;
  /** Of a memory that holds a term: its own weight with that of its context. */
  scoreOf(id: number): number;
  /** By id: a bit for each of `terms` that it holds exactly. */
  held: Int32Array;
}

function rarity(count: number, among: number): number {
  return Math.log(1 + (Math.max(among, FEWEST_MEMORIES, count) - count + 0.5) / (count + 0.5));
}

/** The postings of each term, or undefined for one that is too common to be worth reading. */
function lookUp(db: Db, terms: Term[], filter: MemoryFilter, { memories }: Extent): (Posting[] | undefined)[] {
  const found: (Posting[] | undefined)[] = terms.map((term) => postingsOf(db, term, filter.projectId, COMMON_POSTINGS));
  // The further that its first postings reach, the rarer a term is.
  const reach = (index: number): number => found[index]?.[COMMON_POSTINGS - 1] ?? 0;
  const common = [...terms.keys()].filter(reach).sort((a, b) => reach(b) - reach(a));
  // A narrow filter may leave only memories that hold nothing but a common term.
  let budget = isNarrow(filter) ? Infinity : Math.max(POSTINGS_BUDGET, memories / 10);
  let read = found.filter((postings) => postings?.length).length - common.length;
  for (const index of common) {
    const term = terms[index] as Term;
    found[index] =
      budget > 0 || read < FEWEST_TERMS || term.required ? postingsOf(db, term, filter.projectId) : undefined;
    budget -= 2 * (found[index]?.length ?? 0);
    read += 1;
  }
  return found;
}

function weigh(db: Db, terms: Term[], filter: MemoryFilter, extent: Extent): WeighedTerm[] {
  return lookUp(db, terms, filter, extent).flatMap((postings, index) => {
    const term = terms[index] as Term;
    if (!postings || (term.compound && postings.length === 0)) return [];
    return {
      ...term,
      postings,
      weight: rarity(postings.length, extent.memories) * (term.compound ? COMPOUND_SHARE : 1),
    };
  });
}

export function matchTerms(db: Db, asked: Term[], filter: MemoryFilter): Matches {
  const extent = extentOf(db, filter.projectId);
  const terms = weigh(db, asked, filter, extent);
  const size = extent.lastId + 1;
  const [own, held, tags] = [new Float32Array(size), new Int32Array(size), new Uint16Array(size)];
  const sessions = new Float32Array(SESSION_TAGS);
  const ids: number[] = [];

  for (const [index, { postings, weight }] of terms.entries()) {
    const mentions = new Uint32Array(SESSION_TAGS);
    for (let i = 0; i < postings.length; i++) {
      const id = Math.floor((postings[i] as number) / SESSION_TAGS);
      // It was added during this search.
      if (id >= size) continue;
      const tag = (postings[i] as number) - id * SESSION_TAGS;
      if (held[id] === 0) ids.push(id);
      tags[id] = tag;
      (own[id] as number) += weight;
      (held[id] as number) |= 1 << index;
      // These add up to count / (count + 1), so a session gains ever less from each further mention.
      const count = ++(mentions[tag] as number);
      (sessions[tag] as number) += weight / (count * (count + 1));
    }
  }

  const weights = terms.map(({ weight }) => weight);
  function context(id: number, tag: number): number {
    // A memory with no session is a session of its own.
    if (tag === 0) return (SESSION_SHARE * (own[id] ?? 0)) / 2;
    let around = 0;
    for (let other = Math.max(0, id - 2); other <= id + 2 && other < size; other++)
      if (tags[other] === tag) around |= held[other] as number;
    let nearby = 0;
    for (let bits = around & ~(held[id] ?? 0); bits; bits &= bits - 1)
      nearby += weights[31 - Math.clz32(bits & -bits)] as number;
    return NEIGHBOUR_SHARE * nearby + SESSION_SHARE * (sessions[tag] as number);
  }
  return {
    terms,
    total: weights.reduce((sum, weight) => sum + weight, 0) || 1,
    unique: rarity(1, extent.memories),
    ids,
    own,
    held,
    contextOf: (id, sessionId) => context(id, tagOf(sessionId)),
    scoreOf: (id) => (own[id] ?? 0) + context(id, tags[id] ?? 0),
  };
}

/**
 * Scores every memory that holds a term of the query, from the index alone. A term counts by its rarity, and related words
 * stand in for one that the project lacks. A memory also gains from the terms around it and elsewhere in its session.
 */
import type { Model } from "../embed/model.ts";
import type { Db } from "../store/database.ts";
import { isNarrow, type MemoryFilter } from "../store/filter.ts";
import { type Extent, extentOf, type Posting, postingsOf, SESSION_TAGS } from "../store/keywords.ts";
import { stemOf, type Term } from "./terms.ts";

const COMPOUND_SHARE = 0.5;
const NEIGHBOUR_SHARE = 0.5;
const SESSION_SHARE = 0.3;
/** Related words only add noise to a word that the project itself uses more often than this. */
const UNUSED_POSTINGS = 2;
const RELATED_PER_TERM = 4;

/** A term with more postings than this is common. Common terms are read while the budget lasts, rarest first. */
const COMMON_POSTINGS = 2000;
const POSTINGS_BUDGET = 30_000;
const FEWEST_TERMS = 2;
/** A young project says little about which words are common, so it counts as this large. */
const FEWEST_MEMORIES = 500;

/** One way in which a term can occur, and what that is worth. */
export interface Form {
  words: string;
  worth: number;
  postings: Posting[];
}

export interface WeighedTerm extends Term {
  weight: number;
  /** The term itself, then the related words that the project uses. */
  forms: Form[];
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
  /** By id: the same with its context. */
  scores: Float32Array;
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

function relatedForms(db: Db, word: string, filter: MemoryFilter, extent: Extent, model: Model): Form[] {
  const byStem = new Map(
    model
      .related(word)
      .toReversed()
      .map((related) => [stemOf(related.word), related]),
  );
  byStem.delete(stemOf(word));
  return [...byStem.values()]
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, RELATED_PER_TERM)
    .map(({ word: words, likeness }) => {
      const postings = postingsOf(db, { words }, filter.projectId, COMMON_POSTINGS);
      return { words, postings, worth: likeness * rarity(Math.max(postings.length, UNUSED_POSTINGS), extent.memories) };
    })
    .filter(({ postings }) => postings.length > 0 && postings.length < COMMON_POSTINGS)
    .sort((a, b) => b.worth - a.worth);
}

function weigh(db: Db, terms: Term[], filter: MemoryFilter, extent: Extent, model?: Model): WeighedTerm[] {
  return lookUp(db, terms, filter, extent).flatMap((postings, index) => {
    const term = terms[index] as Term;
    if (!postings || (term.compound && postings.length === 0)) return [];
    const weight = rarity(postings.length, extent.memories) * (term.compound ? COMPOUND_SHARE : 1);
    const related =
      model && postings.length <= UNUSED_POSTINGS ? relatedForms(db, term.words, filter, extent, model) : [];
    return { ...term, weight, forms: [{ words: term.spelling ?? term.words, worth: weight, postings }, ...related] };
  });
}

export function matchTerms(db: Db, asked: Term[], filter: MemoryFilter, model?: Model): Matches {
  const extent = extentOf(db, filter.projectId);
  const terms = weigh(db, asked, filter, extent, model);
  const size = extent.lastId + 3;
  const [own, scores, held] = [new Float32Array(size), new Float32Array(size), new Int32Array(size)];
  const [tags, lastTerm] = [new Uint16Array(size), new Uint8Array(size)];
  const sessions = new Float32Array(SESSION_TAGS);
  const ids: number[] = [];

  for (const [index, { forms, weight }] of terms.entries()) {
    const mentions = new Float32Array(SESSION_TAGS);
    const mentioning: number[] = [];
    for (const [place, { postings, worth }] of forms.entries()) {
      const bit = place === 0 ? 1 << index : 0;
      for (let i = 0; i < postings.length; i++) {
        const id = Math.floor((postings[i] as number) / SESSION_TAGS);
        // Undefined for a memory that was added during this search.
        if ((lastTerm[id] ?? Infinity) > index) continue;
        const tag = (postings[i] as number) - id * SESSION_TAGS;
        if (lastTerm[id] === 0) ids.push(id);
        lastTerm[id] = index + 1;
        tags[id] = tag;
        (own[id] as number) += worth;
        (held[id] as number) |= bit;
        if (mentions[tag] === 0) mentioning.push(tag);
        (mentions[tag] as number) += worth / weight;
      }
    }
    for (const tag of mentioning)
      (sessions[tag] as number) += (weight * (mentions[tag] as number)) / ((mentions[tag] as number) + 1);
  }

  const weights = terms.map(({ weight }) => weight);
  for (let i = 0; i < ids.length; i++) {
    const id = ids[i] as number;
    const tag = tags[id] as number;
    let around = 0;
    for (let other = id - 2; tag && other <= id + 2; other++) if (tags[other] === tag) around |= held[other] as number;
    let nearby = 0;
    for (let bits = around & ~(held[id] as number); bits; bits &= bits - 1)
      nearby += weights[31 - Math.clz32(bits & -bits)] as number;
    // A memory with no session is a session of its own.
    const session = tag ? (sessions[tag] as number) : (own[id] as number) / 2;
    scores[id] = (own[id] as number) + NEIGHBOUR_SHARE * nearby + SESSION_SHARE * session;
  }
  return {
    terms,
    total: weights.reduce((sum, weight) => sum + weight, 0) || 1,
    unique: rarity(1, extent.memories),
    ids,
    own,
    scores,
    held,
  };
}

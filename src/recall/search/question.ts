/** A parsed query, and which memories contain each of its terms according to the index. A rarer term weighs more. */
import { fold, isUnspaced } from "../../core/terms.ts";
import type { Db } from "../../store/database.ts";
import { isNarrow, type MemoryFilter } from "../../store/filter.ts";
import { findPostings, measureIndex, type Posting, postingId } from "../../store/keywords.ts";
import { SOURCES } from "../../store/migrations/passages.ts";
import { filterIds } from "../listing.ts";
import { parseTerms, type Term } from "./terms.ts";
import { readTexts } from "./texts.ts";

/** A term with more postings than this is common. Common terms are read while the budget lasts, rarest first. */
const COMMON_POSTINGS = 2000;
const POSTINGS_BUDGET = 30_000;
const MIN_TERMS = 2;
/** A small project says little about which words are common, so rarity is computed as if it had this many memories. */
const MIN_MEMORIES = 500;
/** A path or a flag is sought in this many of the newest memories with its words. A quotation is sought in all. */
const PHRASE_MEMORIES = 200;
const PHRASE_CHARS = 1_000_000;

export interface Question {
  text: string;
  /** The caller's filter, narrowed to the memories that contain the quoted phrases, if there are any. */
  filter: MemoryFilter;
  /** Their weights add up to 1. */
  terms: (Term & { weight: number; postings: Posting[] })[];
  /** The weight of the whole query, in units of a word that only one memory holds. */
  rareWords: number;
  /** Every memory that holds a term, in no order. */
  ids: number[];
  /** Indexed by memory id: a bit mask of the `terms` in it, their summed weight, and its index in `SOURCES`. */
  held: Int32Array;
  shares: Float32Array;
  sources: Uint8Array;
}

function measureRarity(count: number, among: number): number {
  return Math.log(1 + (Math.max(among, MIN_MEMORIES, count) - count + 0.5) / (count + 0.5));
}

function findFirstPostings(db: Db, term: Term, projectId?: number): Posting[] {
  if (!term.phrase) return findPostings(db, term, projectId, COMMON_POSTINGS);
  const postings = findPostings(db, term, projectId).slice(term.required ? 0 : -PHRASE_MEMORIES);
  const texts = readTexts(db, postings.map(postingId), PHRASE_CHARS);
  const holders = new Set(texts.flatMap(({ id, content }) => (term.phrase?.test(fold(content)) ? id : [])));
  return postings.filter((posting) => holders.has(postingId(posting)));
}

/** The postings of each term, without the terms that are too common to be worth reading. */
function lookUp(db: Db, terms: Term[], filter: MemoryFilter, memories: number): Map<Term, Posting[]> {
  const found = new Map(terms.map((term) => [term, findFirstPostings(db, term, filter.projectId)]));
  // Postings come in id order, so the higher the last one read, the rarer a common term is.
  const end = (term: Term): number => found.get(term)?.[COMMON_POSTINGS - 1] ?? 0;
  const common = terms.filter((term) => !term.phrase && end(term)).sort((a, b) => end(b) - end(a));
  // A narrow filter may leave only memories that match by a common term, so then every term is read.
  let budget = isNarrow(filter) ? Infinity : Math.max(POSTINGS_BUDGET, memories / 10);
  let read = terms.filter((term) => found.get(term)?.length).length - common.length;
  for (const term of common) {
    if (budget > 0 || read < MIN_TERMS) found.set(term, findPostings(db, term, filter.projectId));
    else found.delete(term);
    budget -= 2 * (found.get(term)?.length ?? 0);
    read += 1;
  }
  return found;
}

export function readQuestion(db: Db, text: string, filter: MemoryFilter): Question {
  const { memories, lastId } = measureIndex(db, filter.projectId);
  const terms = [...lookUp(db, parseTerms(text), filter, memories)].flatMap(([term, postings]) => {
    if ((term.minor || isUnspaced(term.word)) && postings.length === 0) return [];
    return { ...term, postings, weight: measureRarity(postings.length, memories) / (term.minor ? 2 : 1) };
  });
  const total = Math.sumPrecise(terms.map(({ weight }) => weight));
  const size = lastId + 1;
  const [shares, held, sources] = [new Float32Array(size), new Int32Array(size), new Uint8Array(size)];
  const ids: number[] = [];
  for (const [index, term] of terms.entries()) {
    term.weight /= total;
    for (const posting of term.postings) {
      // A memory that was added during this search is past the end of the arrays, which ignore it.
      const id = postingId(posting);
      if (held[id] === 0) ids.push(id);
      sources[id] = posting % SOURCES.length;
      (shares[id] as number) += term.weight;
      (held[id] as number) |= 1 << index;
    }
  }
  const question = { text, filter, terms, rareWords: total / measureRarity(1, memories), ids, held, shares, sources };
  const required = terms.reduce((bits, term, index) => bits | (term.required ? 1 << index : 0), 0);
  const quoting = required ? ids.filter((id) => ((held[id] ?? 0) & required) === required) : [];
  if (quoting.length === 0) return question;
  return { ...question, ids: quoting, filter: { ...filter, ids: filterIds(db, quoting, filter) } };
}

/** The weight of the terms whose bits are set. */
export function weighTerms({ terms }: Question, bits = 0): number {
  let sum = 0;
  for (let index = 0; bits >> index; index++) if ((bits >> index) & 1) sum += terms[index]?.weight ?? 0;
  return sum;
}

/** The weight of the terms that memory `id` lacks but the memories from `id + first` to `id + last` contain. */
export function weighNearby(question: Question, id: number, first: number, last: number): number {
  let around = 0;
  for (let other = id + first; other <= id + last; other++) around |= question.held[other] ?? 0;
  return weighTerms(question, around & ~(question.held[id] ?? 0));
}

/** A query, and what the keyword index says about every memory that holds one of its terms. A term counts by its rarity. */
import { fold, isUnspaced, splitWords } from "../../core/terms.ts";
import type { Model } from "../../embed/model.ts";
import type { Db } from "../../store/database.ts";
import { isNarrow, type MemoryFilter } from "../../store/filter.ts";
import { findPostings, measureIndex, type Posting, postingId } from "../../store/keywords.ts";
import { SOURCES } from "../../store/migrations/passages.ts";
import { idsByTime } from "../listing.ts";
import { findPeriod } from "./period.ts";
import { type Marks, makeMarks } from "./spots.ts";
import { parseTerms, type Term } from "./terms.ts";
import { readTexts } from "./texts.ts";

const MINOR_SHARE = 0.5;
/** A term with more postings than this is common. Common terms are read while the budget lasts, rarest first. */
const COMMON_POSTINGS = 2000;
const POSTINGS_BUDGET = 30_000;
const FEWEST_TERMS = 2;
/** A young project says little about which words are common, so it counts as this large. */
const FEWEST_MEMORIES = 500;
/** A path or a flag is looked for in this many of the newest memories that hold its words, and a quotation in all. */
const PHRASE_MEMORIES = 200;
const PHRASE_CHARS = 1_000_000;

export interface WeighedTerm extends Term {
  /** The weights of a query's terms add up to 1. */
  weight: number;
  postings: Posting[];
}

export interface Matches {
  terms: WeighedTerm[];
  /** How many words that only one memory holds the whole query is worth. */
  rareWords: number;
  /** Every memory that holds a term, in no order. */
  ids: number[];
  /** By id: a bit for each of `terms` that a memory holds, and their weight. */
  held: Int32Array;
  own: Float32Array;
  weigh(bits: number): number;
  /** By id: the place in `SOURCES` of a memory that holds a term. */
  sources: Uint8Array;
  /** The weight of the terms that a memory lacks and its neighbours hold: those from `first` to `last` ids on. */
  nearby(id: number, first: number, last: number): number;
}

function rarity(count: number, among: number): number {
  return Math.log(1 + (Math.max(among, FEWEST_MEMORIES, count) - count + 0.5) / (count + 0.5));
}

function findPhrase(db: Db, term: Term, phrase: RegExp, projectId?: number): Posting[] {
  const postings = findPostings(db, term, projectId).slice(term.required ? 0 : -PHRASE_MEMORIES);
  const texts = readTexts(db, postings.map(postingId), PHRASE_CHARS);
  const holders = new Set(texts.flatMap(({ id, content }) => (phrase.test(fold(content)) ? id : [])));
  return postings.filter((posting) => holders.has(postingId(posting)));
}

/** The postings of each term, or undefined for one that is too common to be worth reading. */
function lookUp(db: Db, terms: Term[], filter: MemoryFilter, memories: number): (Posting[] | undefined)[] {
  const { projectId } = filter;
  const found: (Posting[] | undefined)[] = terms.map((term) =>
    term.phrase ? findPhrase(db, term, term.phrase, projectId) : findPostings(db, term, projectId, COMMON_POSTINGS),
  );
  // The further that its first postings reach, the rarer a term is.
  const reach = (index: number): number => (terms[index]?.phrase ? 0 : (found[index]?.[COMMON_POSTINGS - 1] ?? 0));
  const common = [...terms.keys()].filter(reach).sort((a, b) => reach(b) - reach(a));
  // A narrow filter may leave only memories that hold nothing but a common term.
  let budget = isNarrow(filter) ? Infinity : Math.max(POSTINGS_BUDGET, memories / 10);
  let read = found.filter((postings) => postings?.length).length - common.length;
  for (const index of common) {
    found[index] = budget > 0 || read < FEWEST_TERMS ? findPostings(db, terms[index] as Term, projectId) : undefined;
    budget -= 2 * (found[index]?.length ?? 0);
    read += 1;
  }
  return found;
}

export function matchTerms(db: Db, asked: Term[], filter: MemoryFilter): Matches {
  const { memories, lastId } = measureIndex(db, filter.projectId);
  const terms = lookUp(db, asked, filter, memories).flatMap((postings, index) => {
    const term = asked[index] as Term;
    if (!postings || ((term.minor || isUnspaced(term.word)) && postings.length === 0)) return [];
    return { ...term, postings, weight: rarity(postings.length, memories) * (term.minor ? MINOR_SHARE : 1) };
  });
  const total = terms.reduce((sum, { weight }) => sum + weight, 0);
  for (const term of terms) term.weight /= total;

  const [own, held, sources] = [new Float32Array(lastId + 1), new Int32Array(lastId + 1), new Uint8Array(lastId + 1)];
  const ids: number[] = [];
  for (const [index, { postings, weight }] of terms.entries()) {
    for (let i = 0; i < postings.length; i++) {
      const id = postingId(postings[i] as number);
      // It was added during this search.
      if (id > lastId) continue;
      if (held[id] === 0) ids.push(id);
      sources[id] = (postings[i] as number) % SOURCES.length;
      (own[id] as number) += weight;
      (held[id] as number) |= 1 << index;
    }
  }

  function weigh(bits: number): number {
    let sum = 0;
    for (let rest = bits; rest; rest &= rest - 1) sum += (terms[31 - Math.clz32(rest & -rest)] as WeighedTerm).weight;
    return sum;
  }
  function nearby(id: number, first: number, last: number): number {
    let around = 0;
    for (let other = Math.max(0, id + first); other <= id + last && other <= lastId; other++)
      around |= held[other] as number;
    return weigh(around & ~(held[id] ?? 0));
  }
  return { terms, rareWords: total / rarity(1, memories), ids, own, held, sources, weigh, nearby };
}

const PERIOD_MEMORIES = 20_000;
const MENDED_WORDS = 2;

export interface Question {
  text: string;
  filter: MemoryFilter;
  matches: Matches;
  marks: Marks;
  /** The memories of the period that it names. */
  dated: Set<number>;
  /** Whether a memory holds what was quoted. Undefined when nothing was, or nothing holds it. */
  quoted?(id: number): boolean;
}

/** With a model, related words stand in for the query's own. */
export function makeQuestion(db: Db, text: string, filter: MemoryFilter, matches: Matches, model?: Model): Question {
  const required = matches.terms.reduce((bits, term, index) => bits | (term.required ? 1 << index : 0), 0);
  const quoted = (id: number): boolean => ((matches.held[id] ?? 0) & required) === required;
  const period = findPeriod(text);
  const during = period && { projectId: filter.projectId, since: period.since, until: period.toldUntil };
  return {
    text,
    filter,
    matches,
    marks: makeMarks(text, matches.terms, model),
    dated: new Set(during && idsByTime(db, during, "newest", PERIOD_MEMORIES)),
    quoted: required && matches.ids.some(quoted) ? quoted : undefined,
  };
}

/** As `makeQuestion`, after mending words that neither the memories nor the model know. `text` is then the mended one. */
export async function readQuestion(db: Db, typed: string, filter: MemoryFilter, model?: Model): Promise<Question> {
  const matches = matchTerms(db, parseTerms(typed), filter);
  // A mended word could come from a project that may not be shown.
  const unknown = matches.terms.filter(
    ({ word, postings }) => postings.length === 0 && !filter.exceptProjects?.length && !model?.knows(word),
  );
  let text = typed;
  for (const { word } of unknown.slice(0, MENDED_WORDS)) {
    const spelled = splitWords(text).find((each) => fold(each) === word);
    if (!spelled) continue;
    const mended = (await import("./spelling.ts")).mendWord(db, word, text.endsWith(spelled), filter.projectId);
    if (mended) text = text.replace(new RegExp(`(?<![A-Za-z])${spelled}(?![A-Za-z])`), mended);
  }
  return makeQuestion(db, text, filter, text === typed ? matches : matchTerms(db, parseTerms(text), filter), model);
}

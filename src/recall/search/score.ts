/** How well memories answer a question, judged from their text. Holding each of its terms is worth about 1. */
import type { Memory } from "../../core/memory.ts";
import { isOutput } from "../../core/memory.ts";
import type { Question } from "./question.ts";
import { likenessesOf, type Marks, type Spot, spotsIn } from "./spots.ts";

const SCANNED_CHARS = 4000;
/** The share of a term's worth that depends on how often a text of its length has it, as in BM25. */
const FREQUENCY_SHARE = 0.3;
const USUAL_CHARS = 400;
const WORD_ORDER_SHARE = 0.3;
/** A turn has one subject, so a memory takes these shares of its cosine and of its score from the best in its turn. */
const TURN_SHARES = { cosine: 0.7, score: 0.35 };
/** About what holding every term adds to a cosine. */
const COSINE_OF_WORDS = 0.4;
const PERIOD_FACTOR = 2;
/** Output and summaries hold many words, so they match by chance more often. */
const WORDY_FACTOR = 0.85;
/** For what was superseded, and for narration. */
const MINOR_FACTOR = 0.6;
const NARRATION_CHARS = 100;
/** For the user's own words, when the question is about what they said or wanted. */
const USER_FACTOR = 1.25;
const ABOUT_THE_USER = /\b(?:i|user (?:asked|said|told|want|prefer)\w*)\b/i;

export interface Ranked {
  memory: Memory;
  score: number;
}

export interface Scored extends Ranked {
  /** Whether it has a word of the question, or a related one. */
  spotted: boolean;
}

/** How close memories are to the question in meaning. */
export interface Closeness {
  /** No entry for a memory that has no vector. */
  cosines: Map<number, number>;
  /** What a cosine of 1 is worth. */
  weight: number;
}

/** A line such as "Now let me check the tests:", which announces work and says nothing of it. */
export function isNarration({ type, text }: Memory): boolean {
  return type === "reply" && text.length < NARRATION_CHARS && text.endsWith(":");
}

/** Being of the period that was named is a weak match in itself, which is all that "what did we do yesterday" has. */
export function withPeriod({ dated }: Question, id: number, share: number): number {
  return dated.has(id) ? (share + 0.1) * PERIOD_FACTOR : share;
}

/** The weight of the query's pairs of words that a text has in the same order. */
function inOrder(spots: Spot[], { weights, followers }: Marks): number {
  const pairs = new Map<number, number>();
  for (let i = 0; i < spots.length; i++) {
    const first = spots[i] as Spot;
    for (let j = i + 1; j < spots.length && (spots[j] as Spot).word <= first.word + 1; j++) {
      const second = spots[j] as Spot;
      if (second.word === first.word || !followers[first.term]?.includes(second.term)) continue;
      const weight = (weights[first.term] as number) + (weights[second.term] as number);
      const pair = first.term * weights.length + second.term;
      pairs.set(pair, Math.max(pairs.get(pair) ?? 0, weight * first.likeness * second.likeness));
    }
  }
  return pairs.values().reduce((sum, weight) => sum + weight, 0);
}

function wordsScore(question: Question, { id, sessionId, title, facts, text }: Memory): Omit<Scored, "memory"> {
  const { matches, marks } = question;
  const content = [title, ...facts, text].join("\n").slice(0, SCANNED_CHARS);
  const spots = spotsIn(content, marks);
  const likenesses = likenessesOf(spots, marks);
  const counts = marks.weights.map(() => 0);
  for (const { term, likeness } of spots) (counts[term] as number) += likeness ** 2;
  const half = 0.3 + (0.9 * content.length) / USUAL_CHARS;
  const own = matches.terms.reduce((sum, { weight }, term) => {
    // The index also knows forms of a word that are not spotted, and the names of the memory's files.
    const held = ((matches.held[id] ?? 0) >> term) & 1;
    const count = Math.max(counts[term] as number, held);
    const presence = Math.max(likenesses[term] as number, held);
    return sum + weight * ((1 - FREQUENCY_SHARE) * presence + (FREQUENCY_SHARE * 2.2 * count) / (count + half));
  }, 0);
  const weight = own + WORD_ORDER_SHARE * inOrder(spots, marks) + matches.contextOf(id, sessionId);
  return { score: withPeriod(question, id, weight / matches.total), spotted: own > 0 };
}

function standingOf(memory: Memory, aboutUser: boolean): number {
  const { kind, type, supersededAt, provenance } = memory;
  return (
    ((kind === "passage" ? isOutput(type) : kind === "summary") ? WORDY_FACTOR : 1) *
    (supersededAt !== null || isNarration(memory) ? MINOR_FACTOR : 1) *
    (aboutUser && provenance === "user" ? USER_FACTOR : 1)
  );
}

/** Moves each memory's value this share of the way to the highest in its turn. */
function withTurn(memories: Memory[], values: number[], share: number): number[] {
  const turns = memories.map(({ id, turnId }) => turnId ?? -id);
  const best = new Map<number, number>();
  for (const [index, turn] of turns.entries()) best.set(turn, Math.max(best.get(turn) ?? 0, values[index] ?? 0));
  return values.map((value, index) => value + share * ((best.get(turns[index] ?? 0) ?? 0) - value));
}

/** In the order of `memories`. */
export function scored(question: Question, memories: Memory[], { cosines, weight }: Closeness): Scored[] {
  const { own, total } = question.matches;
  const aboutUser = ABOUT_THE_USER.test(question.text);
  const fromWords = (id: number): number => (COSINE_OF_WORDS * (own[id] ?? 0)) / total;
  // A memory with no vector is taken to be as close as others that hold as much of the question. Models differ in that.
  const usual = [...cosines].reduce((sum, [id, cosine]) => sum + cosine - fromWords(id), 0) / (cosines.size || 1);
  const cosineOf = ({ id }: Memory): number => cosines.get(id) ?? usual + fromWords(id);
  const closeness = withTurn(memories, memories.map(cosineOf), TURN_SHARES.cosine);
  const words = memories.map((memory) => wordsScore(question, memory));
  const alone = memories.map(
    (memory, index) => ((words[index]?.score ?? 0) + weight * (closeness[index] ?? 0)) * standingOf(memory, aboutUser),
  );
  const scores = withTurn(memories, alone, TURN_SHARES.score);
  return memories.map((memory, index) => ({
    memory,
    spotted: Boolean(words[index]?.spotted),
    score: scores[index] ?? 0,
  }));
}

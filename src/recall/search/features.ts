/** A memory's ranking features, as named numbers. Its score is their sum, weighted by `weights.ts`. */
import { OUTPUT_TYPES } from "../../core/memory.ts";
import { findMatches, type Targets, weighMatches } from "./matches.ts";
import { type Question, weighNearby, weighTerms } from "./question.ts";
import type { Text } from "./texts.ts";

const TYPICAL_CHARS = 400;
const OPENING_WORDS = 15;
const NARRATION_CHARS = 200;
/** About how much higher a memory's cosine is when it contains every term of the query. */
const COSINE_OF_WORDS = 0.4;
/** Text that ends in a colon, is only a heading, or is one sentence that announces the next step. */
const NARRATION =
  /[:：]$|^#+ .*$|^[^.!—\n]*(?:\blet me\b|\bI['’]ll\b|겠습니다|[讓让]我)[^.!\n]*(?:\.\S[^.!\n]*)*[.。]?$/i;
const ASKS_ABOUT_USER = /\b(?:i|user (?:asked|said|told|want|prefer)\w*)\b/i;
const ASKS_WHY = /\bwhy\b|cause|為什麼|为什么|原因|왜|이유|なぜ/i;
const GIVES_CAUSE =
  /\b(?:because|cause[ds]?|reason|so that|the (?:issue|problem|fix)|instead|due to|since)\b|因為|因为|原因|때문|이유|원인|ため|理由/i;

export type Features = Record<string, number>;

export function score(features: Features, weights: Features): number {
  let sum = 0;
  for (const name in features) sum += (features[name] as number) * (weights[name] ?? 0);
  return sum;
}

function measureWords({ terms, held }: Question, { id, content }: Text, targets: Targets): Features {
  // Every candidate contains a quoted word, so that word affects the excerpt but not the ranking.
  const matches = findMatches(content, targets).filter(({ target }) => !terms[target.term]?.phrase);
  const counts = new Float32Array(terms.length);
  for (const { target } of matches) (counts[target.term] as number) += target.likeness ** 2;
  const holds = (term: number): number => ((held[id] ?? 0) >> term) & 1;
  // The count at which a term earns half its weight, which is higher in a longer text.
  const half = 0.3 + (0.9 * content.length) / TYPICAL_CHARS;
  let [frequency, termShare] = [0, 0];
  for (const [term, { weight }] of terms.entries()) {
    // The index also matches word forms that the scan of the text misses, and the names of the memory's files.
    const count = Math.max(counts[term] as number, holds(term));
    frequency += (weight * count) / (count + half);
    termShare += holds(term) / terms.length;
  }
  const inOrder = matches.filter(({ target, word }, index) => {
    const before = matches[index - 1];
    return before?.target.term === target.term - 1 && word - before.word <= 2;
  });
  return {
    // Term frequency, weighted by rarity and normalised by length, as in BM25.
    frequency,
    // The share of the query's terms that the memory contains, whatever their rarity.
    terms: termShare,
    // Words close in meaning to the terms that the memory lacks.
    relatedWords: weighMatches(matches.filter(({ target }) => !holds(target.term))),
    // Terms that come in the query's order, at most two words apart.
    wordOrder: weighMatches(inOrder),
    openingWords: weighMatches(matches.filter(({ word }) => word < OPENING_WORDS)),
  };
}

export type Measured = Text & { features: Features };

/** Adds the features that a memory gets from other candidates of its turn and session, which share its subject. */
function addTurnAndSession(question: Question, all: Measured[]): void {
  for (const turn of Map.groupBy(all, (text) => text.turnId ?? text).values()) {
    const best = (name: string): number => Math.max(...turn.map(({ features }) => features[name] ?? 0));
    const shared = { turnFrequency: best("frequency"), turnMeaning: best("meaning") };
    for (const { features } of turn) Object.assign(features, shared);
  }
  for (const session of Map.groupBy(all, (text) => text.sessionId ?? text).values()) {
    const bits = session.reduce((bits, { id }) => bits | (question.held[id] ?? 0), 0);
    // `lateness` is the share of the session's good matches that came earlier, since conclusions follow guesses.
    const mass = ({ features }: Measured): number => (features.frequency ?? 0) ** 3;
    const total = Math.sumPrecise(session.map(mass)) || 1;
    let before = 0;
    for (const each of session.sort((a, b) => a.time - b.time)) {
      Object.assign(each.features, { sessionWords: weighTerms(question, bits), lateness: before / total });
      before += mass(each);
    }
  }
}

/** `dated` has the memories of the period that the question names. `cosines` lacks those that have no vector. */
type Clues = { targets: Targets; dated: Set<number>; cosines: Map<number, number> };

export function measureAll(question: Question, texts: Text[], { targets, dated, cosines }: Clues): Measured[] {
  const fromWords = (id: number): number => COSINE_OF_WORDS * (question.shares[id] ?? 0);
  // A missing cosine is estimated from the memory's terms plus this mean offset, which differs between models.
  const usual = [...cosines].reduce((sum, [id, cosine]) => sum + cosine - fromWords(id), 0) / (cosines.size || 1);
  const [asksAboutUser, asksWhy] = [ASKS_ABOUT_USER.test(question.text), ASKS_WHY.test(question.text)];
  const all = texts.map((text): Measured => {
    const { id, kind, type, content, prompt, conclusion } = text;
    const passage = kind === "passage" ? type : "";
    const features = Object.assign(measureWords(question, text, targets), {
      // Terms that the memory lacks but the two before it contain, as a heading or a question would.
      wordsBefore: weighNearby(question, id, -2, -1),
      // For a turn's last reply, the terms that the turn's prompt contains.
      answersPrompt: weighTerms(question, question.held[prompt ?? 0]),
      meaning: cosines.get(id) ?? usual + fromWords(id),
      inPeriod: Number(dated.has(id)),
      usersWords: Number(asksAboutUser && text.provenance === "user"),
      givesCause: Number(asksWhy && GIVES_CAUSE.test(content)),
      opensConclusion: Number(id === conclusion),
      // A line such as "Now let me check the tests:", which announces work and says nothing of it.
      narration: Number(passage === "reply" && content.length < NARRATION_CHARS && NARRATION.test(content)),
      length: Math.log(Math.min(content.length / TYPICAL_CHARS, 4) + 0.05),
      namesCode: Number(content.includes("`")),
      output: Number(OUTPUT_TYPES.includes(passage)),
      // Task lists, what a subagent was told and found, and summaries of a compacted conversation.
      secondHand: Number(["plan", "delegate", "compact"].includes(passage)),
    });
    return { ...text, features };
  });
  addTurnAndSession(question, all);
  return all;
}

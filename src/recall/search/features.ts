/** What ranking knows about a memory, as named numbers. A score is their sum, each times its entry in `weights.ts`. */
import { isOutput } from "../../core/memory.ts";
import type { Question } from "./question.ts";
import { findSpots, type Marks, type Spot, weighSpots } from "./spots.ts";
import type { Text } from "./texts.ts";

const USUAL_CHARS = 400;
const OPENING_WORDS = 15;
const NARRATION_CHARS = 200;
/** About what holding every term adds to a cosine. */
const COSINE_OF_WORDS = 0.4;
/** It introduces what follows, is only a heading, or is one sentence about the next step. */
const NARRATION =
  /[:：]$|^#+ .*$|^[^.!—\n]*(?:\blet me\b|\bI['’]ll\b|겠습니다|[讓让]我)[^.!\n]*(?:\.\S[^.!\n]*)*[.。]?$/i;
const ASKS_ABOUT_USER = /\b(?:i|user (?:asked|said|told|want|prefer)\w*)\b/i;
const ASKS_NUMBER = /\b(?:how (?:many|much|long)|count|version|number|port|limit|size)\b|몇|多少|[幾几]/i;
const ASKS_WHY = /\bwhy\b|cause|為什麼|为什么|原因|왜|이유|なぜ/i;
const GIVES_CAUSE =
  /\b(?:because|cause[ds]?|reason|so that|the (?:issue|problem|fix)|instead|due to|since)\b|因為|因为|原因|때문|이유|원인|ため|理由/i;

export type Features = Record<string, number>;

export function score(features: Features, weights: Features): number {
  let sum = 0;
  for (const name in features) sum += (features[name] as number) * (weights[name] ?? 0);
  return sum;
}

/** The weight of the query's pairs of words that a text has in the same order. */
function weighPairs(spots: Spot[], { weights, followers }: Marks): number {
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

function describeWords({ matches, marks }: Question, { id, content }: Text): Features {
  const spots = findSpots(content, marks);
  const counts = new Float32Array(marks.weights.length);
  for (const { term, likeness } of spots) (counts[term] as number) += likeness ** 2;
  const holds = (term: number): number => ((matches.held[id] ?? 0) >> term) & 1;
  const half = 0.3 + (0.9 * content.length) / USUAL_CHARS;
  let [frequency, terms] = [0, 0];
  for (const [term, { weight }] of matches.terms.entries()) {
    // The index also knows forms of a word that are not spotted, and the names of the memory's files.
    const count = Math.max(counts[term] as number, holds(term));
    frequency += (weight * count) / (count + half);
    terms += holds(term) / matches.terms.length;
  }
  return {
    // The query's terms by their rarity and how often a text of this length has them, as in BM25.
    frequency,
    // The share of the query's terms that it holds, whatever their rarity.
    terms,
    // Words close in meaning to the terms that it lacks.
    relatedWords: weighSpots(
      spots.filter(({ term }) => !holds(term)),
      marks,
    ),
    wordOrder: weighPairs(spots, marks),
    openingWords: weighSpots(
      spots.filter(({ word }) => word < OPENING_WORDS),
      marks,
    ),
  };
}

/** What each memory gains from the other candidates of its turn and of its session, which share its subject. */
function addTurnAndSession({ matches }: Question, texts: Text[], all: Features[]): void {
  const groupBy = (key: "turnId" | "sessionId"): Iterable<number[]> =>
    Map.groupBy(texts.keys(), (index) => texts[index]?.[key] ?? -1 - index).values();
  for (const members of groupBy("turnId")) {
    const best = (name: string): number => Math.max(...members.map((index) => all[index]?.[name] ?? 0));
    const turn = { turnFrequency: best("frequency"), turnMeaning: best("meaning") };
    for (const index of members) Object.assign(all[index] as Features, turn);
  }
  for (const members of groupBy("sessionId")) {
    const sessionWords = matches.weigh(
      members.reduce((bits, index) => bits | (matches.held[texts[index]?.id ?? 0] ?? 0), 0),
    );
    // The share of the session's good matches that came before it: a conclusion follows the guesses.
    const mass = (index: number): number => (all[index]?.frequency ?? 0) ** 3;
    const total = members.reduce((sum, index) => sum + mass(index), 0) || 1;
    let before = 0;
    for (const index of members.sort((a, b) => (texts[a]?.time ?? 0) - (texts[b]?.time ?? 0))) {
      Object.assign(all[index] as Features, { sessionWords, lateness: before / total });
      before += mass(index);
    }
  }
}

/** `cosines` has no entry for a memory that has no vector. */
export function describeAll(question: Question, texts: Text[], cosines: Map<number, number>): Features[] {
  const { matches, dated } = question;
  const fromWords = (id: number): number => COSINE_OF_WORDS * (matches.own[id] ?? 0);
  // A memory with no vector is taken to be as close as others that hold as much of the question. Models differ in that.
  const usual = [...cosines].reduce((sum, [id, cosine]) => sum + cosine - fromWords(id), 0) / (cosines.size || 1);
  const [asksAboutUser, asksWhy, asksNumber] = [ASKS_ABOUT_USER, ASKS_WHY, ASKS_NUMBER].map((words) =>
    words.test(question.text),
  );
  const all = texts.map((text): Features => {
    const { id, kind, type, content, prompt, conclusion } = text;
    const passage = kind === "passage" ? type : "";
    return Object.assign(describeWords(question, text), {
      // Terms that it lacks and the two memories before it hold, as a heading or a question does.
      wordsBefore: matches.nearby(id, -2, -1),
      // The terms in its turn's prompt, for the reply that ends the turn.
      answersPrompt: matches.weigh(matches.held[prompt ?? 0] ?? 0),
      meaning: cosines.get(id) ?? usual + fromWords(id),
      inPeriod: Number(dated.has(id)),
      usersWords: Number(asksAboutUser && text.provenance === "user"),
      givesCause: Number(asksWhy && GIVES_CAUSE.test(content)),
      givesNumber: Number(asksNumber && /\d/.test(content)),
      opensConclusion: Number(id === conclusion),
      // A line such as "Now let me check the tests:", which announces work and says nothing of it.
      narration: Number(passage === "reply" && content.length < NARRATION_CHARS && NARRATION.test(content)),
      length: Math.log(Math.min(content.length / USUAL_CHARS, 4) + 0.05),
      namesCode: Number(content.includes("`")),
      output: Number(isOutput(passage)),
      edit: Number(passage === "edit"),
      // Task lists, what a subagent was told and found, and summaries of a compacted conversation.
      secondHand: Number(["plan", "delegate", "compact"].includes(passage)),
    });
  });
  addTurnAndSession(question, texts, all);
  return all;
}

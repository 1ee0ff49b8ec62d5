/** Fitted to labelled questions by `bun test/bench/recall/fit.ts`, which writes this file. */

/** For a memory. `features.ts` says what each name measures. */
export const WEIGHTS = {
  frequency: 4.83,
  terms: 3.4,
  relatedWords: 2.55,
  wordOrder: 1.56,
  openingWords: 1.37,
  wordsBefore: 3.15,
  answersPrompt: 1.3,
  meaning: 2.78,
  inPeriod: 2.47,
  usersWords: 1.87,
  givesCause: 0.7,
  opensConclusion: 0.77,
  narration: -1.44,
  length: 0.19,
  namesCode: 0.97,
  output: -2.7,
  secondHand: -2.26,
  turnFrequency: 2.5,
  turnMeaning: 2.28,
  sessionWords: 2.67,
  lateness: 1,
};

/** For a sentence within a memory. `excerpt.ts` says what each name measures. */
export const SENTENCE_WEIGHTS = {
  share: 2.27,
  wordsBefore: 0.6,
  wordsAfter: 0.78,
  length: 0.97,
  leadsIn: -1.08,
};

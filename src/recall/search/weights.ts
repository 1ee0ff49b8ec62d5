/** Fitted to labelled questions by `bun test/bench/recall/fit.ts`, which writes this file. */

/** For a memory. `features.ts` says what each name measures. */
export const WEIGHTS = {
  frequency: 4.48,
  terms: 2.97,
  relatedWords: 2.53,
  wordOrder: 1.65,
  openingWords: 1.31,
  wordsBefore: 3.06,
  answersPrompt: 1.31,
  meaning: 2.8,
  inPeriod: 2.45,
  usersWords: 1.84,
  givesCause: 0.73,
  givesNumber: 1.08,
  opensConclusion: 0.78,
  narration: -1.43,
  length: 0.19,
  namesCode: 1.01,
  output: -2.3,
  edit: -1.67,
  secondHand: -2.29,
  turnFrequency: 2.61,
  turnMeaning: 2.12,
  sessionWords: 2.6,
  lateness: 0.96,
};

/** For a sentence within a memory. `excerpt.ts` says what each name measures. */
export const SENTENCE_WEIGHTS = {
  words: 1,
  share: 1.83,
  wordsBefore: 0.62,
  wordsAfter: 0.68,
  length: 0.77,
  leadsIn: -1.2,
  code: 0.3,
  bold: 0.47,
  digits: 0.37,
};

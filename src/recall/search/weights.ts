/** Fitted to labelled questions by `bun test/bench/recall/fit.ts`, which writes this file. */

/** For a memory. `features.ts` says what each name measures. */
export const WEIGHTS = {
  frequency: 4.47,
  terms: 2.99,
  relatedWords: 2.57,
  wordOrder: 1.66,
  openingWords: 1.32,
  wordsBefore: 3.07,
  answersPrompt: 1.31,
  meaning: 2.8,
  inPeriod: 2.46,
  usersWords: 1.85,
  givesCause: 0.73,
  givesNumber: 1.09,
  opensConclusion: 0.76,
  narration: -1.39,
  length: 0.18,
  namesCode: 1.01,
  output: -2.29,
  edit: -1.67,
  secondHand: -2.25,
  turnFrequency: 2.54,
  turnMeaning: 2.22,
  sessionWords: 2.62,
  lateness: 0.93,
};

/** For a sentence within a memory. `excerpt.ts` says what each name measures. */
export const SENTENCE_WEIGHTS = {
  words: 1.36,
  share: 1.58,
  wordsBefore: 0.63,
  wordsAfter: 0.61,
  length: 0.79,
  leadsIn: -1.07,
  code: 0.31,
  bold: 0.52,
  digits: 0.37,
};

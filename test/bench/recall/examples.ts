/** What the ranker sees for each labelled question, and which of it is right. */
import { oneLine } from "../../../src/core/text.ts";
import { localModel } from "../../../src/embed/model.ts";
import { embedQuery } from "../../../src/embed/nearest.ts";
import { describeSentences, splitSentences } from "../../../src/recall/search/excerpt.ts";
import { readQuestion } from "../../../src/recall/search/question.ts";
import { rankBlocks } from "../../../src/recall/search/rank.ts";
import { correctSpelling } from "../../../src/recall/search/spelling.ts";
import { loadConfig } from "../../../src/settings/load.ts";
import { memoriesById } from "../../../src/store/memories.ts";
import { MODEL_ENV } from "../../support/model.ts";
import { scratch } from "../../support/scratch.ts";
import { holdsAnswer, openSet, SET_ASIDE } from "./data.ts";
import { fitWeights } from "./softmax.ts";

Object.assign(process.env, MODEL_ENV, { MEM_DATA_DIR: scratch() });
export const { settings } = loadConfig();

/** What a question of each set counts in the fit. Only every third of LoCoMo's many is used. */
const SET_WEIGHTS = { projects: 1, coding: 1, locomo: 0.5, longMemEval: 1 };

export async function openSets() {
  const questions = [];
  for (const name of Object.keys(SET_WEIGHTS)) questions.push(...(await openSet(name)));
  return questions;
}

export const isChat = ({ answers }) => !answers;
export const isEvidence = (memory, { evidence }) => evidence.includes(memory.session.split("-")[0]);

function describeAnswer(memory, asked, targets) {
  const sentences = splitSentences(memory);
  const holds = (from, to) => holdsAnswer(oneLine(sentences.slice(Math.max(0, from), to).join("")), asked);
  // An answer may run over the end of a sentence.
  const starts = (i) => holds(i, i + 2) && !holds(i + 1, i + 2);
  return { features: describeSentences(sentences, targets), right: sentences.map((_, i) => starts(i)), weight: 1 };
}

export async function makeExample(asked) {
  const { db, projectId } = asked;
  const model = localModel(settings);
  const question = correctSpelling(db, readQuestion(db, asked.question, { projectId }), model);
  const [block = []] = rankBlocks(db, question, model, await embedQuery(db, settings, question.text, projectId));
  const memories = memoriesById(
    db,
    block.map(({ id }) => id),
  );
  const right = memories.map((memory) =>
    isChat(asked)
      ? isEvidence(memory, asked)
      : holdsAnswer(oneLine([memory.title, ...memory.facts, memory.text].join(" ")), asked),
  );
  const answers = memories.filter((_, i) => right[i] && !isChat(asked)).slice(0, 4);
  return {
    asked,
    memories: { features: block.map(({ features }) => features), right, weight: SET_WEIGHTS[asked.set] },
    sentences: answers.map((memory) => describeAnswer(memory, asked, block[0].targets)),
  };
}

export async function makeExamples(questions) {
  const examples = [];
  for (const [index, asked] of questions.entries())
    if (!SET_ASIDE.includes(asked.project) && (asked.set !== "locomo" || index % 3 === 0))
      examples.push(await makeExample(asked));
  return examples;
}

/** Both tables of `weights.ts`. */
export function fitTables(examples) {
  const fit = (lists) => fitWeights(lists, Object.keys(lists.find(({ features }) => features[0]).features[0]));
  return {
    WEIGHTS: fit(examples.map(({ memories }) => memories)),
    SENTENCE_WEIGHTS: fit(examples.flatMap(({ sentences }) => sentences)),
  };
}

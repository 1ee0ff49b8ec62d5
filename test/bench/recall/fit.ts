/** `bun test/bench/recall/fit.ts` fits the ranker's weights and writes `weights.ts`. It needs a built `dist/mem`. */
import { join } from "node:path";
import { ROOT } from "../../../build/compile.ts";
import { removeScratch } from "../../support/scratch.ts";
import { fitTables, makeExamples, openSets } from "./examples.ts";

const table = (weights) => Object.entries(weights).map(([name, weight]) => `  ${name}: ${weight},\n`);

try {
  const { WEIGHTS, SENTENCE_WEIGHTS } = fitTables(await makeExamples(await openSets()));
  const source = `/** Fitted to labelled questions by \`bun test/bench/recall/fit.ts\`, which writes this file. */

/** For a memory. \`features.ts\` says what each name measures. */
export const WEIGHTS = {
${table(WEIGHTS).join("")}};

/** For a sentence within a memory. \`excerpt.ts\` says what each name measures. */
export const SENTENCE_WEIGHTS = {
${table(SENTENCE_WEIGHTS).join("")}};
`;
  await Bun.write(join(ROOT, "src/recall/search/weights.ts"), source);
} finally {
  removeScratch();
}

/**
 * How often search and the prompt hook bring the answer, and how fast. Each project is searched with weights that were
 * fitted without it, by the functions that `mem search` calls. The projects set aside get the shipped weights.
 */

import { isStopWord, isUnspaced, splitWords, toBigrams } from "../../src/core/terms.ts";
import { oneLine } from "../../src/core/text.ts";
import { formatDay } from "../../src/core/time.ts";
import { PAGE_CHARS, renderHits, search } from "../../src/recall/search/search.ts";
import { SENTENCE_WEIGHTS, WEIGHTS } from "../../src/recall/search/weights.ts";
import { MEM } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { markdownTable, race, raceTable, verdict } from "./measure.ts";
import { hookCases } from "./payloads.ts";
import { holdsAnswer, importCoding, SET_ASIDE } from "./recall/data.ts";
import { fitTables, isChat, isEvidence, makeExamples, openSets, settings } from "./recall/examples.ts";
import { modelSandbox } from "./stores.ts";

const FOLDS = 6;
const SIZES = [1000, 2000, 4000];
const CJK_PROJECTS = ["agent-stuff", "cee", "meow"];

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const shareOf = (outcomes) => mean(outcomes.map(Boolean));

async function each(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}

/** For a chat, the place of the first evidence session among those of the first 20 hits. Otherwise the page. */
async function ask(asked) {
  const { db, projectId, question: text } = asked;
  const results = await search(db, settings, { text, projectId, pageChars: isChat(asked) ? undefined : PAGE_CHARS });
  const more = (offset) => `More: --offset ${offset}. In full: mem show ID`;
  if (!isChat(asked)) return { ...asked, page: renderHits(results, { budgetBytes: Infinity, more }) };
  const sessions = new Map(results.hits.map(({ memory }) => [memory.session, isEvidence(memory, asked)]));
  return { ...asked, place: [...sessions.values()].indexOf(true) + 1 || Infinity };
}

async function askLeftOut(questions) {
  const shipped = { WEIGHTS: { ...WEIGHTS }, SENTENCE_WEIGHTS: { ...SENTENCE_WEIGHTS } };
  const use = (tables) =>
    Object.assign(WEIGHTS, tables.WEIGHTS) && Object.assign(SENTENCE_WEIGHTS, tables.SENTENCE_WEIGHTS);
  const examples = await makeExamples(questions);
  const projects = [...new Set(questions.map(({ project }) => project))];
  const answered = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const isOut = ({ project }) => projects.indexOf(project) % FOLDS === fold;
    use(fitTables(examples.filter(({ asked }) => !isOut(asked))));
    answered.push(...(await each(questions.filter(isOut), ask)));
  }
  use(shipped);
  return answered;
}

/** The baseline: FTS5's own BM25 over the project's passages, which are printed whole under the same labels. */
function askBm25(asked) {
  const { db, projectId } = asked;
  const table = `temp.bm25_${projectId}`;
  db.run(`CREATE VIRTUAL TABLE IF NOT EXISTS ${table} USING fts5 (title, text, terms, tokenize = 'porter unicode61')`);
  db.run(`INSERT INTO ${table} (rowid, title, text, terms) SELECT id, title, text, terms FROM memories
    WHERE project_id = ${projectId} AND kind = 'passage' AND NOT EXISTS (SELECT 1 FROM ${table})`);
  const words = splitWords(asked.question.toLowerCase()).flatMap((word) => (isUnspaced(word) ? toBigrams(word) : word));
  const match = words.flatMap((word) => (isStopWord(word) ? [] : `"${word}"`)).join(" OR ");
  const sql = `SELECT id, time, type, m.text FROM ${table}(?) found JOIN memories m ON id = found.rowid ORDER BY rank LIMIT 40`;
  const rows = db
    .query(sql)
    .all(match)
    .map(({ id, time, type, text }) => `#${id} ${formatDay(time)} ${type}: ${oneLine(text)}`);
  return { ...asked, page: rows.join("\n").slice(0, PAGE_CHARS) };
}

function pageRows(name, answered) {
  const row = (label, pages) => [
    label,
    pages.length,
    ...SIZES.map((size) =>
      shareOf(pages.map((asked) => holdsAnswer(oneLine(asked.page).slice(0, size), asked))).toFixed(3),
    ),
    Math.round(mean(pages.map(({ page }) => page.length))),
  ];
  return [row(name, answered), row("… by BM25", answered.map(askBm25))];
}

async function searchTables() {
  const questions = await openSets();
  const isSetAside = ({ project }) => SET_ASIDE.includes(project);
  const answered = await askLeftOut(questions.filter((asked) => !isSetAside(asked)));
  const of = (set) => answered.filter((asked) => asked.set === set);
  const unseen = await each(questions.filter(isSetAside), ask);
  const natural = [...of("projects"), ...unseen];
  const pages = [
    ...pageRows("Twelve projects, each left out of the fit", of("projects")),
    ...pageRows("Five projects set aside", unseen),
    ...pageRows(
      "Of both, the 102 that came with the data",
      natural.filter(({ source }) => source === "given"),
    ),
    ...pageRows(
      "Of both, Chinese, Japanese and Korean",
      natural.filter(({ project }) => CJK_PROJECTS.includes(project)),
    ),
    ...pageRows("Three more projects, half paraphrased", of("coding")),
  ];
  const within = (set, top) => [of(set).length, shareOf(of(set).map(({ place }) => place <= top)).toFixed(3)];
  const chats = [
    ["LoCoMo: an evidence session is first", ...within("locomo", 1)],
    ["… in the top 5", ...within("locomo", 5)],
    ["LongMemEval-S: an evidence session in the top 5", ...within("longMemEval", 5)],
  ];
  return [
    markdownTable(["The answer is on the page", "Questions", ...SIZES.map((size) => `In ${size}`), "Mean page"], pages),
    markdownTable(["Chats, each left out of the fit", "Questions", "Share"], chats),
  ];
}

/** Each question is the first prompt of a new session. Nothing drains meanwhile, so no question can find another. */
async function promptTable(box, questions) {
  const projects = [...new Set(questions.map(({ project }) => project))];
  const roots = Object.fromEntries(projects.map((name) => [name, box.repo(name)]));
  const told = async (project, { question }) => (await session(box, { cwd: roots[project] }).prompt(question)).context;
  const right = await each(questions, async (asked) => holdsAnswer(oneLine(await told(asked.project, asked)), asked));
  const strays = questions.flatMap((asked) =>
    projects.flatMap((name) => (name === asked.project ? [] : { name, asked })),
  );
  const wrong = await each(strays, ({ name, asked }) => told(name, asked));
  const cells = (outcomes) => [outcomes.length, shareOf(outcomes).toFixed(3)];
  return markdownTable(
    ["Coding question typed as a prompt", "Prompts", "Share", "Target"],
    [
      ["The answer is injected", ...cells(right), verdict("0.45", shareOf(right) >= 0.45)],
      ["In the wrong project, anything is injected", ...cells(wrong), verdict("at most 0.10", shareOf(wrong) <= 0.1)],
    ],
  );
}

/** On the project with the most sessions. It comes last, since its hooks add to the store. */
async function speedTable(box, questions) {
  const asked = questions.filter(({ project }) => project === "git-sync");
  const cwd = box.repo("git-sync");
  const { UserPromptSubmit, PostToolUseFailure } = hookCases(box, cwd);
  const cmd = (run) => [MEM, "search", asked[run % asked.length].question];
  const cases = { "`mem search`": { cmd, cwd, env: box.env }, UserPromptSubmit, PostToolUseFailure };
  return raceTable(await race(cases, asked.length), Object.fromEntries(Object.keys(cases).map((name) => [name, 5])));
}

export default async function () {
  const searches = await searchTables();
  const box = await modelSandbox();
  const questions = await importCoding(box);
  return [...searches, await promptTable(box, questions), await speedTable(box, questions)].join("\n\n");
}

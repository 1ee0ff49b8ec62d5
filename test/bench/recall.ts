/** How often search and the prompt hook bring the answer, and how fast, after `mem import` and `mem drain` with the built-in observer. */
import { oneLine } from "../../src/core/text.ts";
import { renderHits } from "../../src/recall/search/render.ts";
import { MEM } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { markdownTable, race, raceTable, verdict } from "./measure.ts";
import { hookCases } from "./payloads.ts";
import { importCoding, importLocomo, importLongMemEval } from "./recall-data.ts";
import { MODES, searcher } from "./recall-modes.ts";
import { modelSandbox } from "./stores.ts";

const PAGE_CHARS = 4000;

const shareOf = (outcomes) => outcomes.filter(Boolean).length / outcomes.length;
const holdsAnswer = (text, { answers }) =>
  answers.some((answer) => oneLine(text).slice(0, PAGE_CHARS).includes(oneLine(answer)));

async function each(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}

/** `outcomes` has a list of true and false for each mode. The target is for the last, which is the default. */
function row(name, outcomes, target = undefined) {
  const shares = outcomes.map(shareOf);
  const met = target ? verdict(target.toFixed(2), shares.at(-1) >= target) : "";
  return [name, outcomes[0].length, ...shares.map((share) => share.toFixed(3)), met];
}

const where = (outcomes, questions, test) => outcomes.map((list) => list.filter((_, index) => test(questions[index])));

async function codingRows(box, questions) {
  using store = searcher(box);
  const printed = async (mode, { question, project }) =>
    mode === "Vectors"
      ? renderHits(await store.ask(mode, question, project), { budgetBytes: Infinity })
      : box.ok(["search", "--project", project, question], { env: mode === "Both" ? {} : { MEM_EMBEDDING: "none" } });
  const outcomes = await each(MODES, (mode) =>
    each(questions, async (asked) => holdsAnswer(await printed(mode, asked), asked)),
  );
  const only = (field, value) => where(outcomes, questions, (asked) => asked[field] === value);
  return [
    row("Coding questions: answer in the first 4,000 characters", outcomes, 0.75),
    row("… direct", only("style", "direct"), 0.95),
    row("… paraphrased", only("style", "paraphrased"), 0.55),
    ...[...new Set(questions.map(({ project }) => project))].map((name) => row(`… in ${name}`, only("project", name))),
  ];
}

/** Each question is the first prompt of a new session. Nothing drains meanwhile, so no question can find another. */
async function promptTable(box, questions) {
  const projects = [...new Set(questions.map(({ project }) => project))];
  const roots = Object.fromEntries(projects.map((name) => [name, box.repo(name)]));
  const told = async (project, { question }) => (await session(box, { cwd: roots[project] }).prompt(question)).context;
  const right = await each(questions, async (asked) => holdsAnswer(await told(asked.project, asked), asked));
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

/** For each mode and question, the place of the first evidence session among the sessions of the first page of hits. */
function evidencePlaces(store, questions, pooled = false) {
  return each(MODES, (mode) =>
    each(questions, async ({ question, project, evidence }) => {
      const { hits } = await store.ask(mode, question, pooled ? undefined : project);
      const sessions = [...new Set(hits.map(({ memory }) => memory.session.split("-")[0]))];
      return sessions.findIndex((id) => evidence.includes(id)) + 1 || Infinity;
    }),
  );
}

const within = (places, top) => places.map((list) => list.map((place) => place <= top));

async function locomoRows() {
  const box = await modelSandbox();
  const questions = await importLocomo(box);
  using store = searcher(box);
  const places = await evidencePlaces(store, questions);
  return [
    row("LoCoMo: an evidence session is first", within(places, 1), 0.76),
    row("… in the top 5", within(places, 5), 0.93),
  ];
}

async function longMemEvalRows() {
  const box = await modelSandbox();
  const questions = await importLongMemEval(box);
  using store = searcher(box);
  return [
    row("LongMemEval-S: an evidence session in the top 5", within(await evidencePlaces(store, questions), 5), 47 / 48),
    row("… with all haystacks in one index", within(await evidencePlaces(store, questions, true), 5)),
  ];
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
  const box = await modelSandbox();
  const questions = await importCoding(box);
  const rows = [...(await codingRows(box, questions)), ...(await locomoRows()), ...(await longMemEvalRows())];
  const searches = markdownTable(["Search", "Questions", ...MODES, "Target"], rows);
  return [searches, await promptTable(box, questions), await speedTable(box, questions)].join("\n\n");
}

/** What the model observer sends: for a steady stream of hooks, and for the real sessions beside the checkout. */
import { existsSync } from "node:fs";
import { formatCount, oneLine } from "../../src/core/text.ts";
import { observed } from "../support/chat-mock.ts";
import { shared } from "../support/needs.ts";
import { session } from "../support/session.ts";
import { rowsOf } from "../support/sessions.ts";
import { markdownTable } from "./measure.ts";

const EVENTS_PER_TURN = 10;
const EVENT_CHARS = 3000;
/** Sixty turns take two hours. */
const TURN_MS = 120_000;
/** The longer stream, which shows how cost grows. 600 turns take several minutes. */
const LONG_TURNS = Number(process.env.MEM_BENCH_TURNS ?? 120);
const WORDS =
  "cart order price stock invoice refund session token cache queue worker index retry limit route view".split(" ");

/** A model that writes as much as a real one, since its notes and summary come back in later requests. */
function diligent({ user }) {
  const said = [...user.matchAll(/^\[(\d+)\] agent: (.{40,200})/gm)].slice(-8);
  const text = said.at(-1)?.[2] ?? "";
  return {
    observations: said.map(([, id, title]) => ({ type: "discovery", title, evidence: [Number(id)] })),
    summary: { request: text, investigated: text, learned: text, completed: text, nextSteps: text },
  };
}

function writer() {
  let seed = 1;
  const pick = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const words = (count, glue = " ") => Array.from({ length: count }, () => WORDS[pick(WORDS.length)]).join(glue);
  const fill = (line, chars = EVENT_CHARS) => Array.from({ length: 100 }, line).join("\n").slice(0, chars);
  return { pick, words, fill };
}

/** No two lines are alike, so the digest gains nothing from repeats. */
async function playTurn(agent, { pick, words, fill }) {
  const log = () => fill(() => `${words(7)} ${pick(9999)}`);
  const code = () => fill(() => `const ${words(2, "_")} = ${words(3, ".")}(${pick(999)});`, EVENT_CHARS / 2);
  await agent.prompt(`Please fix the ${words(20)}.`);
  for (let event = 0; event < EVENTS_PER_TURN; event++) {
    if (event === 3) await agent.fail(`npm test -- ${words(1)}`, `${log()}\nTypeError: ${words(8)}`);
    else if (event === 4 || event === 5) await agent.edit(`src/${words(2, "/")}.ts`, code(), code());
    else await agent.run(`./scripts/${words(2, "-")} --${words(1)} ${pick(999)}`, log());
  }
  await agent.stop(`Fixed the ${words(30)}. The cause was the ${words(20)}.`);
}

function cost({ requests }, events) {
  const chars = requests.reduce((sum, { raw }) => sum + raw.length, 0);
  return { events, requests: requests.length, chars, perEvent: Math.round(chars / events) };
}

/** Hooks, with the drains that they start. Time passes between turns by moving what is stored into the past. */
export async function streamCost(turns) {
  using setup = observed(diligent);
  const { box, mock } = setup;
  const [agent, text] = [session(box), writer()];
  await agent.start();
  for (let turn = 0; turn < turns; turn++) {
    await playTurn(agent, text);
    await box.ok(["drain", "--background"]);
    box.sql("UPDATE turns SET started_at = started_at - ?1, last_at = last_at - ?1", TURN_MS);
    for (const table of ["events", "memories"]) box.sql(`UPDATE ${table} SET time = time - ?`, TURN_MS);
  }
  await box.ok(["drain"]);
  const [{ left }] = box.sql(
    "SELECT count(*) AS left FROM turns LEFT JOIN refinements ON turn_id = id WHERE refined_to IS NOT distilled_to",
  );
  if (left > 0) throw new Error(`${left} turns were not refined`);
  return cost(mock, turns * EVENTS_PER_TURN);
}

/** An answer counts only if a request for its own project holds it. */
export async function sessionsCost(settings = {}) {
  using setup = observed(diligent, settings);
  const { box, mock } = setup;
  const sent = new Map();
  for (const folder of new Bun.Glob("*/*").scanSync({ cwd: shared("data/sessions"), onlyFiles: false })) {
    const [project, from] = [folder.split("/")[1], mock.requests.length];
    await box.ok(["import", shared("data/sessions", folder), "--project", project]);
    await box.ok(["refine", "--project", project, "--yes"]);
    const logs = mock.requests.slice(from).map(({ user }) => user.slice(user.indexOf("\nLog:\n")));
    sent.set(project, `${sent.get(project) ?? ""} ${oneLine(logs.join(" "))}`);
  }
  const questions = rowsOf(shared("data/questions-dev.jsonl"));
  const missed = questions.filter(
    ({ project, answers }) => !answers.some((text) => sent.get(project).includes(oneLine(text))),
  );
  const [{ calls }] = box.sql("SELECT count(*) AS calls FROM events WHERE kind = 'tool'");
  return { ...cost(mock, calls), missed, held: 1 - missed.length / questions.length, sent: mock.requests };
}

export default async function bench() {
  const rows = [
    ["Hooks: 60 turns in two hours", await streamCost(60)],
    [`Hooks: ${LONG_TURNS} turns at the same pace`, await streamCost(LONG_TURNS)],
    ...(existsSync(shared("data")) ? [["Real sessions, imported", await sessionsCost()]] : []),
  ];
  return markdownTable(
    ["Work", "Tool events", "Requests", "Request characters", "Per event (target 600)", "Answers held (target 92%)"],
    rows.map(([name, { events, requests, chars, perEvent, held }]) => [
      name,
      ...[events, requests, chars, perEvent].map(formatCount),
      held ? `${(100 * held).toFixed(1)}%` : "",
    ]),
  );
}

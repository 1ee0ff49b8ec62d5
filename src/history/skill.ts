/** Procedures that recur across sessions, and a SKILL.md drafted from the steps of one that worked. */
import { fieldsOf } from "../core/facts.ts";
import { quote } from "../core/frame.ts";
import { clip } from "../core/text.ts";
import { errorLines, hasFailed } from "../observe/builtin/failure.ts";
import { doesWork, isCheck, readSteps, type Step, typeFromRoot } from "../observe/builtin/steps.ts";
import type { Db } from "../store/database.ts";
import { selectFacts } from "./facts.ts";
import { readEvents } from "./sessions.ts";

const MOST = { sessions: 60, runs: 150, traps: 6, commandChars: 240 };
/** A procedure's steps lie within this many steps of its main one, in most of the sessions that ran that. */
const REACH_STEPS = 6;
const COMMON_SHARE = 0.6;
const MIN_STEPS = 3;
/** Tests, builds and commits are part of every task, so they alone make no procedure. */
const MAIN_KINDS = ["deploy", "generate", "other"];

export interface Procedure {
  /** Such as `npm-publish`. */
  name: string;
  /** Its main command, and how many sessions followed it. */
  command: string;
  sessions: number;
  /** Each as it last worked, with the agent's own description of it. */
  steps: { command: string; purpose?: string }[];
  traps: string[];
}

interface Ran {
  name: string;
  step: Step;
  purpose?: string;
  error?: string;
}

/** `readSteps` names a task only for the runners that it knows. Here `docker push` and `gh pr create` need theirs too. */
function nameStep({ name, options }: Step): string {
  const [word = ""] = options;
  return /^[a-z][a-z:-]*$/.test(word) && (!name.includes(" ") || name.startsWith("gh ")) ? `${name} ${word}` : name;
}

const ONLY_READS = /^(?:curl|wget|gh api)\b| (?:view|list|ls|status|logs?|checks|diff|show|get|ps|watch|info|search)$/;

function readRuns(db: Db, sessionId: number): Ran[] {
  return readEvents(db, sessionId, "e.call ->> 'action' = 'run'", MOST.runs).flatMap((event) => {
    const all = readSteps(event.call?.input ?? "");
    const steps = all.filter(
      (step) =>
        !step.conditional &&
        (doesWork(step) ? step.kind !== "inline" : /^git (?:commit|push|merge|rebase|tag)/.test(step.name)),
    );
    const error = steps.length > 0 && hasFailed(event) ? (errorLines(event.text)[0] ?? "") : undefined;
    const purpose = steps.length === 1 ? event.call?.purpose : undefined;
    return steps
      .map((step) => ({ name: nameStep(step), step, purpose, error }))
      .filter(({ name }) => !ONLY_READS.test(name));
  });
}

/** `sessions` are those that ran the main step, newest first. */
function findAround(main: string, sessions: Ran[][]): Ran[] {
  const windows = sessions.map((runs) => {
    const worked = runs
      .filter(({ error }) => error === undefined)
      .filter((run, at, all) => run.name !== all[at + 1]?.name);
    const at = worked.findLastIndex(({ name }) => name === main);
    const near = worked
      .map((run, index) => ({ run, offset: index - at }))
      .filter(({ offset }) => Math.abs(offset) <= REACH_STEPS);
    return [
      ...new Map(
        near.sort((a, b) => Math.abs(b.offset) - Math.abs(a.offset)).map((each) => [each.run.name, each]),
      ).values(),
    ];
  });
  const needed = Math.max(2, COMMON_SHARE * sessions.length);
  const common = [...Map.groupBy(windows.flat(), ({ run }) => run.name).values()].filter(
    ({ length }) => length >= needed,
  );
  const meanOffset = (places: { offset: number }[]): number =>
    places.reduce((sum, { offset }) => sum + offset, 0) / places.length;
  return common.sort((a, b) => meanOffset(a) - meanOffset(b)).flatMap(([newest]) => newest?.run ?? []);
}

/** The likeliest first: releases, deployments and migrations, then by how often and how long they are. */
export function findProcedures(db: Db, projectId: number): Procedure[] {
  const sql = "SELECT id FROM sessions WHERE project_id = ? ORDER BY started_at DESC LIMIT ?";
  const sessions = db
    .query(sql)
    .values(projectId, MOST.sessions)
    .map(([id]) => readRuns(db, Number(id)));
  const worked = sessions.flatMap((runs) =>
    runs.filter(({ error }) => error === undefined).map((run) => ({ ...run, runs })),
  );
  const candidates = [
    ...Map.groupBy(
      worked.filter(({ step }) => MAIN_KINDS.includes(step.kind)),
      ({ name }) => name,
    ),
  ].map(([main, own]) => {
    const having = [...new Set(own.map(({ runs }) => runs))];
    const steps = having.length > 1 ? findAround(main, having) : [];
    return { main, having, steps, score: having.length * steps.length * (own[0]?.step.kind === "other" ? 1 : 5) };
  });
  const known = selectFacts(
    db,
    "m.project_id = ? AND m.role IN ('fix', 'gotcha') AND m.superseded_at IS NULL",
    projectId,
  );
  const covered = new Set<string>();
  return candidates
    .sort((a, b) => b.score - a.score)
    .flatMap(({ main, having, steps }) => {
      if (steps.length < MIN_STEPS || covered.has(main)) return [];
      for (const { name } of steps) covered.add(name);
      const isOwn = (step: Step): boolean => !isCheck(step) && steps.some(({ name }) => name === nameStep(step));
      const facts = known.filter((fact) =>
        readSteps((fieldsOf(fact, "fix").command ?? fieldsOf(fact, "gotcha").command) || "").some(isOwn),
      );
      const failures = having
        .flat()
        .filter(
          ({ step, error }) => error && isOwn(step) && !facts.some(({ title }) => title.includes(error.slice(0, 40))),
        );
      const traps = [
        ...facts.map(({ title }) => title),
        ...new Set(failures.map(({ name, error }) => `\`${name}\` has failed with "${error}"`)),
      ];
      return {
        name: main
          .toLowerCase()
          .replace(/[^a-z\d]+/g, "-")
          .replace(/^-|-$/g, "")
          .slice(0, 64),
        command: main,
        sessions: having.length,
        steps: steps.map(({ step, purpose }) => ({ command: writeCommand(step), purpose })),
        traps: traps.slice(0, MOST.traps),
      };
    });
}

/** A message or a here-document belongs to one occasion, and so does the folder of one checkout. */
function writeCommand({ folder, text }: Step): string {
  const general = text.replace(/"[^"]*\n.*"|'[^']*\n.*'|"[^"]{60,}"/s, '"…"');
  return clip(
    quote(typeFromRoot({ folder: /^(?:[/~$]|\w:)/.test(folder) ? "" : folder, text: general })),
    MOST.commandChars,
  );
}

export function draftSkill({ name, command, sessions, steps, traps }: Procedure, project: string): string {
  const description = `The steps around \`${command}\` in ${project}. Use when a task needs that command.`;
  return [
    `---\nname: ${name}\ndescription: ${JSON.stringify(quote(description))}\n---`,
    `# ${quote(command)}`,
    `Drafted from ${sessions} sessions. Each command is as it last worked, so adapt versions, names and messages.`,
    "## Steps",
    ...steps.map(
      ({ command: typed, purpose }, index) => `${index + 1}. ${quote(purpose || "Run")}:\n\n       ${typed}`,
    ),
    ...(traps.length > 0 ? ["## Traps", traps.map((trap) => `- ${clip(quote(trap), 400)}`).join("\n")] : []),
  ].join("\n\n");
}

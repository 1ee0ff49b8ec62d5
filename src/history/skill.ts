/** Procedures that recur across sessions, and a SKILL.md drafted from the steps of one that worked. */

import { quote } from "../core/frame.ts";
import { type Memory, readFields } from "../core/memory.ts";
import { errorLines } from "../observe/builtin/failure.ts";
import { isOutside, readScene } from "../observe/builtin/scene.ts";
import { isCheck, readSteps, type Step, toCommandAtRoot } from "../observe/builtin/steps.ts";
import { mayTell } from "../recall/label.ts";
import { type Db, selectColumn } from "../store/database.ts";
import { isAction, isTaskStep, readEvents, selectFacts } from "./queries.ts";

const MAX_ITEMS = { sessions: 60, runs: 150, traps: 6 };
/** A procedure's steps lie within this many steps of its main one, in most of the sessions that ran that. */
const NEARBY_STEPS = 6;
const COMMON_SHARE = 0.6;
const MIN_STEPS = 3;

export interface Procedure {
  /** Such as `npm-publish`. */
  name: string;
  /** The main command, and how many sessions ran it. */
  command: string;
  sessions: number;
  /** Each as it last worked, with the agent's own description of it. */
  steps: { command: string; purpose?: string }[];
  traps: string[];
}

/** A step that ran. `error` is set when its call failed. */
type StepRun = Step & { purpose?: string; error?: string };

/** Adds the subcommand to a step's name, as in `docker push`. `readSteps` does so only for runners that it knows. */
function withSubcommand(step: Step): Step {
  const [name, task] = [step.name, step.options[0] ?? ""];
  const hasTask = name.includes(" ") && !name.startsWith("gh ");
  return !hasTask && /^[a-z][a-z:-]*$/.test(task) ? { ...step, name: `${name} ${task}` } : step;
}

function hasEffect(step: Step): boolean {
  const reads =
    /^(?:curl|wget|gh api)\b| (?:view|list|ls|status|logs?|checks|diff|show|get|ps|watch|wait|info|search)\b/;
  return isTaskStep(step) && !step.conditional && !reads.test(step.name) && !/ --(?:help|version)\b/.test(step.text);
}

/** A command line that only reads. That is about half of them, and skipping those saves parsing them. */
const READ_ONLY_COMMAND =
  /^(?:(?:cd|ls|cat|sed|nl|rg|grep|find|head|tail|wc|echo|git (?:status|diff|log|show))\b[^&;\n]*(?:&1[^&;\n]*)?(?:&& |; |$))+$/;

function readRuns(db: Db, sessionId: number): StepRun[] {
  const events = readEvents(db, sessionId, isAction("run"), MAX_ITEMS.runs);
  const working = events.filter(({ call }) => !READ_ONLY_COMMAND.test(call?.input ?? ""));
  return readScene(working, null).runs.flatMap(({ steps: all, failed, text, call }) => {
    const steps = all.map(withSubcommand).filter(hasEffect);
    // With several steps in one call, the error may be any one's.
    const error = failed ? (steps.length === 1 && errorLines(text)[0]) || "" : undefined;
    return steps.map((step) => ({ ...step, error, purpose: steps.length === 1 ? call.purpose : undefined }));
  });
}

/** The steps that most sessions ran before and after the main one, ordered as in the session with the most of them. */
function findNearbySteps(main: string, sessions: StepRun[][]): StepRun[] {
  const windows = sessions.map((runs) => {
    const passed = runs.filter(({ error }) => error === undefined);
    const worked = passed.filter(({ name }, at) => name !== passed[at + 1]?.name);
    const at = worked.findLastIndex(({ name }) => name === main);
    const window = new Map<string, StepRun>();
    for (const [index, run] of worked.entries()) {
      const key = `${index <= at} ${run.name}`;
      // Of a repeated step, the one nearest to the main step counts.
      if (index <= at) window.delete(key);
      if (Math.abs(index - at) <= NEARBY_STEPS) window.getOrInsert(key, run);
    }
    return window;
  });
  const isCommon = (key: string): boolean =>
    windows.filter((window) => window.has(key)).length >= Math.max(2, COMMON_SHARE * windows.length);
  const orders = windows.map((window) => [...window].flatMap(([key, run]) => (isCommon(key) ? run : [])));
  return orders.sort((a, b) => b.length - a.length)[0] ?? [];
}

/** How well a step suits as a procedure's main one. 0 for bare programs, and for routine tests, builds and commits. */
function weighAsMain({ name, kind, error }: StepRun): number {
  if (error !== undefined) return 0;
  return kind === "deploy" || kind === "generate" ? 5 : Number(kind === "other" && /[ .]/.test(name));
}

/** Known fixes of the steps, then their other failures. */
function findPitfalls(known: Memory[], steps: StepRun[], runs: StepRun[]): string[] {
  const isOwn = (step: Step): boolean => !isCheck(step) && steps.some(({ name }) => name === step.name);
  const fixes = known.flatMap((fact) => {
    const command = readFields(fact, "fix").command ?? readFields(fact, "gotcha").command ?? "";
    return readSteps(command).map(withSubcommand).some(isOwn) ? fact.title : [];
  });
  const failures = runs.filter(isOwn).filter(({ error }) => error && !fixes.join().includes(error.slice(0, 40)));
  const latest = new Map(failures.map(({ name, error }) => [name, `\`${name}\` has failed with "${error}"`]));
  return [...fixes, ...latest.values()];
}

/** Takes out what fits only one run: a message, a here-document, or a folder outside the project. */
function generalise({ folder, text, purpose }: StepRun): Procedure["steps"][number] {
  const general = text.replace(/"\$\(cat <<.*\)"|"[^"]*\n.*"|'[^']*\n.*'|(?<==| )"[^"]{60,}"/gs, '"…"');
  return { command: quote(toCommandAtRoot({ folder: isOutside(folder) ? "" : folder, text: general })), purpose };
}

/** Best first: scored by sessions times steps, with releases, deployments and migrations weighted higher. */
export function findProcedures(db: Db, projectId: number): Procedure[] {
  const sql = `SELECT id FROM sessions WHERE project_id = ? ORDER BY started_at DESC LIMIT ${MAX_ITEMS.sessions}`;
  const sessions = selectColumn(db, sql, projectId).map((id) => readRuns(db, id));
  const mains = new Map(sessions.flat().flatMap((run) => (weighAsMain(run) ? [[run.name, weighAsMain(run)]] : [])));
  const candidates = [...mains].map(([command, weight]) => {
    const having = sessions.filter((runs) => runs.some((run) => run.name === command && weighAsMain(run)));
    const steps = findNearbySteps(command, having);
    return { command, having, steps, score: weight * having.length * steps.length };
  });
  const known = selectFacts(db, "m.project_id = ? AND m.role IN ('fix', 'gotcha')", projectId).filter(mayTell);
  const covered = new Set<string>();
  const procedures: Procedure[] = [];
  for (const { command, having, steps } of candidates.sort((a, b) => b.score - a.score)) {
    if (steps.length < MIN_STEPS || covered.has(command)) continue;
    for (const { name } of steps) covered.add(name);
    const name = (command.toLowerCase().match(/[a-z\d]+/g) ?? ["procedure"]).join("-");
    const traps = findPitfalls(known, steps, having.flat()).slice(0, MAX_ITEMS.traps);
    procedures.push({ name, command, sessions: having.length, steps: steps.map(generalise), traps });
  }
  return procedures;
}

export function draftSkill({ name, command, sessions, steps, traps }: Procedure, project: string): string {
  const description = `The steps around \`${command}\` in ${project}. Use when a task needs that command.`;
  return [
    `---\nname: ${name}\ndescription: ${JSON.stringify(quote(description))}\n---`,
    `# ${quote(command)}`,
    `Drafted from ${sessions} sessions. Each command is as it last worked, so adapt versions, names and messages.`,
    "## Steps",
    ...steps.map((step, index) => `${index + 1}. ${quote(step.purpose || "Run")}:\n\n       ${step.command}`),
    ...(traps.length > 0 ? ["## Traps", traps.map((trap) => `- ${quote(trap)}`).join("\n")] : []),
  ].join("\n\n");
}

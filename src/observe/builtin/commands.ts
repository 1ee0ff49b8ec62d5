/** Commands that work in this project, and checks that are failing. */
import { DONE, fieldsOf } from "../../core/facts.ts";
import type { Findings, Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { errorLines, outputLines } from "./failure.ts";
import { findFailedStep } from "./fixes.ts";
import { isOutside, type Past, type Run, type Scene } from "./scene.ts";
import { isCheck, type Purpose, type Step, typeFromRoot } from "./steps.ts";
import { isPurpose, makeFact } from "./wording.ts";

const MAX_COMMAND_CHARS = 160;

const WEIGHTS: Record<Purpose, number> = {
  test: 0.6,
  check: 0.56,
  build: 0.52,
  lint: 0.5,
  types: 0.48,
  deploy: 0.46,
  generate: 0.44,
  start: 0.42,
};

/** The command itself is missing, as opposed to failing for the state of the code. */
const MISSING =
  /command not found|: not found$|missing script|no rule to make target|(?:script|command) "\S+" not found/im;
const SELECTS_PART = /^(?:-run|-[kmtpF]|--(?:grep|filter|workspace|package|lib|bin|test[\w-]*))(?:=|$)/;
/** Operands that mean the whole project, or name a subcommand. */
const WHOLE = /^(?:\.|\.\/\.\.\.|(?:\.\/)?(?:src|tests?|spec|lib)\/?|check|test|build)$/;

/** Whether another session could type it as it stands, to do the job for the whole project or folder. */
function isReusable(step: Step, { changes }: Scene): boolean {
  const { text, folder, options, kind } = step;
  if (isOutside(folder) || text.length > MAX_COMMAND_CHARS || /[$\n]|(?:^|[\s="'])(?:[/~]|\.\.\/)/.test(text))
    return false;
  // A script that the turn is still writing has proved nothing about the project.
  if (changes.some(({ file }) => text.includes(file))) return false;
  if (!isCheck(step)) return true;
  const isPart = (word: string, index: number): boolean =>
    SELECTS_PART.test(word) ||
    (!word.startsWith("-") &&
      !WHOLE.test(word) &&
      kind !== "build" &&
      (/[/.]/.test(word) || !/^-/.test(options[index - 1] ?? "")));
  return !options.some(isPart);
}

const subjectOf = ({ folder, name, options }: Step): string =>
  `command:${folder && `${folder}: `}${[name, ...options].join(" ")}`;

/** Behind a pipe a quiet check shows no verdict, and any sign of an error is then reason to recommend nothing. */
function hasWorked(run: Run, step: Step): boolean {
  const isQuiet = step.kind === "lint" || step.kind === "types";
  const isAlone = run.steps.filter(isCheck).length === 1 && !run.call.input.includes("||");
  return (
    run.passed.includes(step) ||
    (isQuiet &&
      isAlone &&
      !step.conditional &&
      run.call.failed === false &&
      !run.failed &&
      errorLines(run.text).length === 0 &&
      !/match/i.test(run.text))
  );
}

function describeCommand(run: Run, step: Step, purpose: Purpose): Observation {
  const output = clip(outputLines(run.text).slice(-2).join(" "), 160);
  return makeFact(
    "command",
    { command: step.text, purpose, ...(step.folder && { folder: step.folder }), ...(isCheck(step) && { output }) },
    { evidence: [run.id], weight: WEIGHTS[purpose] - (step.folder ? 0.05 : 0), subject: subjectOf(step) },
  );
}

export function findCommands(scene: Scene, past: Past): Findings {
  const working = new Map<string, Observation>();
  const missing = new Set<string>();
  for (const run of scene.runs) {
    const failed = MISSING.test(run.text) ? findFailedStep(run) : undefined;
    if (failed) missing.add(subjectOf(failed));
    if (failed) working.delete(subjectOf(failed));
    for (const step of run.steps) {
      if (!isPurpose(step.kind) || !hasWorked(run, step) || !isReusable(step, scene)) continue;
      working.set(subjectOf(step), describeCommand(run, step, step.kind));
      missing.delete(subjectOf(step));
    }
  }
  const gone = missing.size > 0 ? past.facts("command").filter(({ subject }) => missing.has(subject ?? "")) : [];
  return {
    observations: [...working.values()],
    ended: gone.map(({ id }) => ({ id, reason: "the command no longer runs" })),
  };
}

/** A check is open work from its last failure until any check of its kind runs without one. */
export function findFailingChecks({ runs }: Scene, past: Past): Findings {
  const lastRuns = new Map(
    runs.flatMap((run) => run.steps.filter(isCheck).map((step) => [step.kind, { run, step }] as const)),
  );
  const observations = [...lastRuns.values()].flatMap(({ run, step }) => {
    const [error] = findFailedStep(run) === step && !isOutside(step.folder) ? errorLines(run.text) : [];
    const command = typeFromRoot(step);
    const fields = { task: `Make ${command} pass`, source: "failure" as const, command, error, purpose: step.kind };
    return error
      ? makeFact("todo", fields, { evidence: [run.id], weight: 0.6, subject: `failing:${step.kind} ${past.branch}` })
      : [];
  });
  const isMended = (purpose = ""): boolean =>
    [...lastRuns].some(([kind, { run }]) => !run.failed && (kind === purpose || kind === "check"));
  const open = lastRuns.size > 0 ? past.facts("todo").filter(({ branch }) => branch === past.branch) : [];
  const mended = open.filter((todo) => fieldsOf(todo, "todo").purpose && isMended(fieldsOf(todo, "todo").purpose));
  return { observations, ended: mended.map(({ id }) => ({ id, reason: DONE })) };
}

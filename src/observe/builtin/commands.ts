/** Commands that work in this project, and checks that are failing. */
import { DONE, readFields } from "../../core/facts.ts";
import type { Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { errorLines, outputLines, provingLines } from "./failure.ts";
import { type Finding, findSteps, isOutside, type Past, type Run, type Scene } from "./scene.ts";
import { isCheck, NOT_FOUND, QUIET_FLAG, SKIPPING_OPTION, type Step, typeFromRoot } from "./steps.ts";
import { makeFact, PURPOSES } from "./wording.ts";

const MAX_COMMAND_CHARS = 160;

const SELECTS_PART = /^(?:-run|-[kmtpF]|--(?:grep|filter|workspace|package|lib|bin|test[\w-]*))(?:=|$)/;
/** Operands that mean the whole project, or name a subcommand. */
const WHOLE = /^(?:-.*|\.|\.\/\.\.\.|(?:\.\/)?(?:src|tests?|spec|lib)\/?|check|test|build)$/;
/** A variable, or a path outside the project. */
const NOT_PORTABLE = /[$\n]|(?:^|[\s="'])(?:[/~]|\.\.\/)/;

const OTHERS_CODE = /(?:^|\/)(?:vendor|node_modules|third[_-]party|\.?tmp)(?:\/|$)/;
/** It wipes data, so it is never the usual way. */
const DESTROYS = /\b(?:reset|drop|fresh|rollback|destroy|down|undo)\b/;
/** A failure that names a place in the code, or counts failed tests, passes once the code is mended. */
const BLAMES_CODE = /\.\w+(?::\d|\(\d|", line |::)|\b\d+ (?:fail|error)|\bFAIL|assert/i;

/** Whether another session could type it as it stands, to do the job for the whole project or folder. */
function isReusable(step: Step): boolean {
  const { text, folder, options, kind } = step;
  const isOperand = (word: string, index: number): boolean => /[/.]/.test(word) || options[index - 1]?.[0] !== "-";
  const isPart = (word: string, index: number): boolean =>
    SELECTS_PART.test(word) || (kind !== "build" && !WHOLE.test(word) && isOperand(word, index));
  // `lint:ws`, `wrangler:check` and `css:build` each do a part, so none is known to be the project's own check or build.
  const isVariant =
    ["lint", "check", "build"].includes(kind) &&
    /:/.test(step.name) &&
    !/ (?:lint|check|build):(?:check|all|ci|prod|production|release)$/.test(step.name);
  const isPortable =
    !isOutside(folder) && !OTHERS_CODE.test(folder) && text.length <= MAX_COMMAND_CHARS && !NOT_PORTABLE.test(text);
  return (
    isPortable &&
    !SKIPPING_OPTION.test(text) &&
    !DESTROYS.test(text) &&
    !isVariant &&
    !(isCheck(step) && options.some(isPart))
  );
}

/** A linter or type checker may print nothing when all is well, so behind a pipe the lack of any complaint must do. */
function hasWorked({ passed, steps, call, text, failed }: Run, step: Step): boolean {
  // A long flag may make a test runner only list or describe something, so then its output must show tests that passed.
  const hasLongFlag = step.options.some((option) => option.startsWith("--") && !QUIET_FLAG.test(option));
  if (
    step.kind === "test" &&
    hasLongFlag &&
    !/\b(?:pass(?:ed|ing)?|ok|0 fail\w*|SUCCESS\w*)\b/i.test(outputLines(text).slice(-15).join("\n"))
  )
    return false;
  const isQuiet = (step.kind === "lint" || step.kind === "types") && steps.filter(isCheck).length === 1;
  const hasRun = call.failed === false && !failed && !step.conditional && !call.input.includes("||");
  return passed.includes(step) || (isQuiet && hasRun && errorLines(text).length === 0 && !/match/i.test(text));
}

function identify({ folder, name, options }: Step): string {
  return `command:${folder && `${folder}: `}${[name, ...options].join(" ")}`;
}

export function findCommands({ runs }: Scene, past: Past): Finding[] {
  // Null for a command that failed for a reason other than the code. It is told again once it has passed again.
  const last = new Map<string, Observation | null>();
  for (const run of runs) {
    if (run.culprit && (NOT_FOUND.test(run.text) || !BLAMES_CODE.test(run.text))) last.set(identify(run.culprit), null);
    for (const step of run.steps) {
      const rank = Object.keys(PURPOSES).indexOf(step.kind);
      if (rank < 0 || !isReusable(step) || !hasWorked(run, step)) continue;
      // A short flag before an operand may take it as its value, as in `mvn -s settings.xml`.
      const command = step.text.replace(/ (-\S*)(?=( [^-])?)/g, (flag, name: string, operand?: string) =>
        QUIET_FLAG.test(name) && name !== "--" && !(operand && /^-[sx]$/.test(name)) ? "" : flag,
      );
      const output = isCheck(step) ? clip(outputLines(run.text).slice(-2).join(" "), 160) : undefined;
      const fields = { command, purpose: step.kind, folder: step.folder || undefined, output };
      const weight = (60 - 2 * rank - (step.folder ? 8 : 0)) / 100;
      last.set(identify(step), makeFact("command", fields, [run], { weight, subject: identify(step) }));
    }
  }
  const known = [...last.values()].includes(null) ? past.facts("command") : [];
  const gone = known.filter(({ subject }) => last.get(subject ?? "") === null);
  return [...last.values().flatMap((fact) => (fact ? [fact] : [])), { ended: gone, reason: "it no longer runs" }];
}

/** A check is open work from its last failure until a check of its kind runs without one, or the work is committed. */
export function findFailingChecks({ runs, changes, finished }: Scene, past: Past): Finding[] {
  const lastRuns = new Map(runs.flatMap((run) => run.steps.filter(isCheck).map(({ kind }) => [kind as string, run])));
  const settledAt = runs.findLast((run) => findSteps(run, "git commit").length > 0)?.at ?? -1;
  const failing = [...lastRuns].flatMap(([purpose, run]) => {
    const isOvertaken = run.at < settledAt || (finished && changes.some(({ at }) => at > run.at));
    if (run.culprit?.kind !== purpose || isOutside(run.culprit.folder) || isOvertaken) return [];
    const [command, [error]] = [typeFromRoot(run.culprit), NOT_FOUND.test(run.text) ? [] : provingLines(run.text)];
    const fields = { task: `Make ${command} pass`, source: "failure" as const, command, error, purpose };
    return error ? makeFact("todo", fields, [run], { weight: 0.6, subject: `failing:${purpose} ${past.branch}` }) : [];
  });
  const mended = (settledAt >= 0 || lastRuns.size > 0 ? past.facts("todo") : []).filter((todo) => {
    const { purpose } = readFields(todo, "todo");
    const isMended = settledAt >= 0 || [purpose, "check"].some((kind) => lastRuns.get(kind ?? "")?.failed === false);
    return purpose && isMended && todo.branch === past.branch;
  });
  return [...failing, { ended: mended, reason: DONE }];
}

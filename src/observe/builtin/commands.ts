/** Commands that work in this project, and checks that are failing. */
import { DONE } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { errorLines, provesFailure, splitOutput } from "./failure.ts";
import { type Fact, hasCommitted, isOutside, type Ledger, type Run, type Scene } from "./scene.ts";
import { isCheck, NOT_FOUND, QUIET_FLAG, SKIPPING_OPTION, type Step, toCommandAtRoot } from "./steps.ts";
import { PURPOSES } from "./wording.ts";

const MAX_COMMAND_CHARS = 160;
const SELECTS_SOME_TESTS = /^(?:-run|-[kmtpF]|--(?:grep|filter|workspace|package|lib|bin|test[\w-]*))(?:=|$)/;
/** Operands that mean the whole project, or name a subcommand. */
const WHOLE_PROJECT = /^(?:-.*|\.|\.\/\.\.\.|(?:\.\/)?(?:src|tests?|spec|lib)\/?|check|test|build)$/;
/** A variable, or a path outside the project. */
const NOT_PORTABLE = /[$\n]|(?:^|[\s="'])(?:[/~]|\.\.\/)/;
const OTHERS_CODE = /(?:^|\/)(?:vendor|node_modules|third[_-]party|\.?tmp)(?:\/|$)/;
/** A command that wipes data is never recorded as the project's usual one. */
const DESTROYS_DATA = /\b(?:reset|drop|fresh|rollback|destroy|down|undo)\b/;
/** A failure that names a place in the code, or counts failed tests, is the code's fault and not the command's. */
const FAULT_IN_CODE = /\.\w+(?::\d|\(\d|", line |::)|\b\d+ (?:fail|error)|\bFAIL|assert/i;
const SHOWS_PASSED_TESTS = /\b(?:pass(?:ed|ing)?|ok|0 fail\w*|SUCCESS\w*)\b/i;
const WHOLE_SCRIPT = / (?:lint|check|build):(?:check|all|ci|prod|production|release)$/;

/** Whether another session could run the step unchanged, to do its job for the whole project or folder. */
function isReusable(step: Step): boolean {
  const { text, folder, options, kind, name } = step;
  if (isOutside(folder) || OTHERS_CODE.test(folder) || text.length > MAX_COMMAND_CHARS) return false;
  if (NOT_PORTABLE.test(text) || SKIPPING_OPTION.test(text) || DESTROYS_DATA.test(text)) return false;
  // Scripts such as `lint:ws` and `css:build` do only a part, so they are not the project's own check or build.
  if (["lint", "check", "build"].includes(kind) && name.includes(":") && !WHOLE_SCRIPT.test(name)) return false;
  const isOperand = (word: string, index: number): boolean => /[/.]/.test(word) || options[index - 1]?.[0] !== "-";
  const selectsPart = (word: string, index: number): boolean =>
    SELECTS_SOME_TESTS.test(word) || (kind !== "build" && !WHOLE_PROJECT.test(word) && isOperand(word, index));
  return !(isCheck(step) && options.some(selectsPart));
}

function hasWorked({ passed, steps, call, text, failed }: Run, step: Step): boolean {
  // A long flag may make a test runner only list or describe something, so then its output must show tests that passed.
  const mayOnlyList = step.kind === "test" && step.options.some((option) => option.startsWith("--"));
  if (mayOnlyList && !SHOWS_PASSED_TESTS.test(splitOutput(text).slice(-15).join("\n"))) return false;
  // A linter or type checker may print nothing when all is well, so behind a pipe it is enough that nothing complained.
  const isQuiet = (step.kind === "lint" || step.kind === "types") && steps.filter(isCheck).length === 1;
  const hasRun = call.failed === false && !failed && !step.conditional && !call.input.includes("||");
  return passed.includes(step) || (isQuiet && hasRun && errorLines(text).length === 0 && !/match/i.test(text));
}

function makeSubject({ folder, name, options }: Step): string {
  return `command:${folder && `${folder}: `}${[name, ...options].join(" ")}`;
}

export function recordCommands({ runs }: Scene, ledger: Ledger): void {
  // A command that failed for a reason other than the code is retired until it passes again.
  const brokenAt = new Map<string | null, number>();
  for (const { failedStep, text, at } of runs)
    if (failedStep && (NOT_FOUND.test(text) || !FAULT_IN_CODE.test(text))) brokenAt.set(makeSubject(failedStep), at);
  const broken = brokenAt.size > 0 ? ledger.facts("command").filter(({ subject }) => brokenAt.has(subject)) : [];
  ledger.end(broken, "it no longer runs");
  for (const run of runs) {
    for (const step of run.steps) {
      const [rank, subject] = [Object.keys(PURPOSES).indexOf(step.kind), makeSubject(step)];
      if (rank < 0 || run.at < (brokenAt.get(subject) ?? 0) || !isReusable(step) || !hasWorked(run, step)) continue;
      // Quiet flags are dropped, unless one may take the next word as its value, as in `mvn -s settings.xml`.
      const command = step.text.replace(/ (-\S*)(?=( [^-])?)/g, (flag, name: string, operand?: string) =>
        QUIET_FLAG.test(name) && name !== "--" && !(operand && /^-[sx]$/.test(name)) ? "" : flag,
      );
      const output = isCheck(step) ? clip(splitOutput(run.text).slice(-2).join(" "), 160) : undefined;
      const fields = { command, purpose: step.kind, folder: step.folder || undefined, output };
      ledger.add("command", fields, [run], { weight: (60 - 2 * rank - (step.folder ? 8 : 0)) / 100, subject });
    }
  }
}

/** A failing check is a to-do until a check of its kind passes, or the work is committed. */
export function recordFailingChecks({ runs, changes, finished }: Scene, ledger: Ledger): void {
  const lastRuns = new Map(runs.flatMap((run) => run.steps.filter(isCheck).map(({ kind }) => [kind as string, run])));
  const committedAt = runs.findLast(hasCommitted)?.at ?? -1;
  if (lastRuns.size === 0 && committedAt < 0) return;
  for (const [purpose, { id, at, text, failedStep }] of lastRuns) {
    const mayBeMended = at < committedAt || (finished && changes.some((change) => change.at > at));
    if (failedStep?.kind !== purpose || isOutside(failedStep.folder) || mayBeMended || NOT_FOUND.test(text)) continue;
    const [command, error] = [toCommandAtRoot(failedStep), errorLines(text).find(provesFailure)];
    const fields = { task: `Make ${command} pass`, source: "failure" as const, command, error, purpose };
    if (error) ledger.add("todo", fields, [{ id }], { weight: 0.6, subject: `failing:${purpose} ${ledger.branch}` });
  }
  const hasPassed = (kind: string): boolean => committedAt >= 0 || lastRuns.get(kind)?.failed === false;
  const isMended = ({ fields: { purpose } }: Fact<"todo">): boolean => !!purpose && [purpose, "check"].some(hasPassed);
  ledger.end(ledger.factsOnBranch("todo").filter(isMended), DONE);
}

/** Errors with a proved fix: a command failed, one thing related to the error changed, and the command passed. */
import { clip } from "../../core/text.ts";
import { listSpecificErrors } from "./failure.ts";
import { dropDiscarded } from "./git.ts";
import { type Change, isOutside, type Ledger, listChangedFiles, PROSE_FILE, type Run, type Scene } from "./scene.ts";
import { baseName, hasOption, isCheck, NOT_FOUND, SKIPPING_OPTION, type Step, toCommandAtRoot } from "./steps.ts";

/** Past these limits, too much changed between the failure and the pass to say what the fix was. */
const MAX_FILES = 3;
const MAX_RUNS_BETWEEN = 12;
const MAX_EDITS = 4;
const EDIT_CHARS = 300;
/** `routine` is too low to be briefed. It is for a slip in code that was just being written, or a formatter's run. */
const WEIGHTS = { setup: 0.62, oldBug: 0.35, routine: 0.25 };

/** A network fault, which goes away by itself whatever was done meanwhile. */
const OUTAGE =
  /\b(?:ETIMEDOUT|ECONNRESET|EAI_AGAIN|timed out|50[23] (?:Bad|Service))|not resolve host|dial tcp: lookup/i;
const IS_MISSING =
  /not (?:found|installed)|(?:cannot|could not|can't) (?:find|locate|resolve)|no module named|missing/i;
/** The system refused a permission, port or connection, so an edit of the code cannot be the fix. */
const OS_REFUSAL = /\bE(?:PERM|ACCES|ADDRINUSE|CONNREFUSED)\b|permission denied|not permitted|refused|already in use/i;
const SKIPPING_EDIT =
  /\bskip|\bx(?:it|fail)\b|@ts-|noqa|nolint|(?:-|type: |#\[|@)(?:disable|ignore)|#\[allow|["':] ?["']?off\b|continue-on-error|\|\| true|verify ?= ?false/i;
const CONTROLS_SERVICE =
  /^(?:sudo )?(?:p?kill|(?:docker|podman|brew services|systemctl|service|pg_ctl).* (?:up|start|restart|stop)\b)/;
const ASSERTS = /\b(?:assert|expect\b)/;
/** An identifier or a quoted name. */
const CODE_NAME =
  /\b(?!\w*(?:Error|Exception)\b)\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w*|(?<=['"`])[\w@./-]{3,}(?=['"`])/g;

const dropNumbers = (text: string): string => text.replace(/\d+/g, "");
const isComment = (line: string): boolean => /^(?:# |\/\/ )/.test(line);

/** Whether `later` is the same command as `step`, or the whole test suite of which that ran a part. */
function isRerun(later: Step, step: Step): boolean {
  const launch = ({ text, words: [program = ""], name, folder }: Step): string =>
    [text.slice(0, text.indexOf(program)), program, name, folder].join();
  const isWithin = (wider: string): boolean => wider === "./..." || step.options.some((own) => own.startsWith(wider));
  const isSame = step.kind === "test" ? later.options.every(isWithin) : `${later.options}` === `${step.options}`;
  return isSame && launch(later) === launch(step);
}

/** Whether `later` is the same job typed another way: with a launcher, variable, folder or flag, or another program. */
function isRetyped(later: Step, step: Step, output: string): boolean {
  const skips = ({ text }: Step): boolean => SKIPPING_OPTION.test(text) || / -[nfk]\b|^sudo /.test(text);
  if (skips(later) && !skips(step)) return false;
  if (later.name !== step.name) {
    const args = step.words.slice(1).join(" ");
    const isSameJob = isCheck(step) ? later.kind === step.kind : args !== "" && later.text.endsWith(` ${args}`);
    // Another package manager is the remedy for a manifest that this one cannot read.
    return isSameJob && (NOT_FOUND.test(output) || (step.kind === "install" && step.options.length === 0));
  }
  if (step.name === "git push") return /upstream/.test(output) && hasOption(later, /^-u$|upstream/);
  // Only a flag that the error suggested, or one for an installer, counts. Another may just choose fewer tests.
  const isAdvised = (option: string): boolean =>
    option[0] === "-" && (step.kind === "install" || output.includes(option));
  const isKnown = (option: string): boolean => step.options.includes(option) || isAdvised(option);
  const isElsewhere = later.folder !== step.folder && step.folder !== "" && later.folder !== "";
  return !isElsewhere && step.options.every((each) => later.options.includes(each)) && later.options.every(isKnown);
}

/** Whether a step that ran after a failure is of a kind that can fix this error. */
function canFixError({ kind, name, words, text }: Step, failed: Step, error: string): boolean {
  const isNamed = words.slice(1).some((word) => baseName(word).length >= 4 && error.includes(baseName(word)));
  if (kind === "install" || kind === "generate" || kind === "build") return IS_MISSING.test(error) || isNamed;
  if (kind === "format") return failed.kind === "lint" || failed.kind === "format";
  if (name.startsWith("git")) return /pull|rebase/.test(name) && failed.name === "git push" && /rejected/.test(error);
  if (kind === "start" || CONTROLS_SERVICE.test(text)) return OS_REFUSAL.test(error);
  const writesEnvFile = name !== "rm" && /\.env\b/.test(text) && /\b[A-Z]+_[A-Z_]+\b/.test(error);
  const exportsVariable = name === "export" && error.includes(words[1]?.split("=")[0] ?? "\0");
  return kind === "change" && (isNamed || writesEnvFile || exportsVariable);
}

/** The edits that fixed an error. One must share a file or name with it, except for a check with one changed file. */
function findFixingEdits(changes: Change[], output: string, error: string, step: Step): Change[] {
  const names = error.match(CODE_NAME) ?? [];
  const isTied = ({ file, removed, added }: Change): boolean =>
    output.includes(baseName(file)) || names.some((name) => [...removed, ...added].join().includes(name));
  const code = changes
    .filter(({ removed, added }) => ![...removed, ...added].every(isComment) || removed.length + added.length === 0)
    .filter((change) => !PROSE_FILE.test(change.file) || output.includes(baseName(change.file)));
  const files = listChangedFiles(code).length;
  const isProved = files <= MAX_FILES && (code.some(isTied) || (files === 1 && isCheck(step)));
  return isProved ? code.toSorted((a, b) => Number(isTied(b)) - Number(isTied(a))) : [];
}

/** Whether an edit turns a check off, or only takes away what a test asserts. */
function silencesCheck({ file, added, removed }: Change): boolean {
  const code = added.filter((line) => !isComment(line)).join("\n");
  if (added.some((line) => SKIPPING_EDIT.test(line))) return true;
  return ASSERTS.test(removed.join()) ? !ASSERTS.test(code) : /test|spec/i.test(file) && !code && removed.length > 2;
}

function describeEdit({ file, removed, added }: Change): string {
  const [before, after] = [clip(removed.join(" "), EDIT_CHARS / 3), clip(added.join(" "), EDIT_CHARS)];
  return `${file}: ${[before && `- ${before}`, after && `+ ${after}`].filter(Boolean).join(" ")}`;
}

/** Adds a fix if the next try of the run's failed step passed, and what happened in between explains why. */
function recordFix(failure: Run, laterRuns: Run[], changes: Change[], ledger: Ledger): void {
  const step = failure.failedStep;
  if (!step || step.kind === "inline" || isOutside(step.folder)) return;
  const isRetry = (later: Step): boolean => isRerun(later, step) || isRetyped(later, step, failure.text);
  const pass = laterRuns.find(({ steps }) => steps.some(isRetry));
  const retry = pass?.passed.find(isRetry);
  if (!pass || !retry || pass.at < 0) return;

  // An error that the passing run prints too was not the cause.
  const noise = dropNumbers(pass.text);
  const errors = listSpecificErrors(failure.text).filter((line) => !noise.includes(dropNumbers(line)));
  const error = errors.slice(0, 3).join("\n");
  const between = laterRuns.filter(({ at, failed }) => at <= pass.at && !failed);
  const isSameCommand = isRerun(retry, step);
  const isUnsandboxed = pass.call.escalated && !failure.call.escalated && isSameCommand;
  if (!error || (OUTAGE.test(failure.text) && !isUnsandboxed) || between.length > MAX_RUNS_BETWEEN) return;

  const newSteps = between
    .flatMap((run) => run.steps.slice(0, run === pass ? run.steps.indexOf(retry) : undefined))
    .filter(({ conditional, text }) => !conditional && !failure.steps.some((each) => each.text === text));
  const remedies = newSteps.filter((each) => canFixError(each, step, error));
  const others = newSteps.filter((each) => !remedies.includes(each) && !each.name.startsWith("git "));
  const isUnclear = others.some(({ kind }) => /change|install|inline|format/.test(kind));
  const fix = { command: toCommandAtRoot(step), error, ran: remedies.map(toCommandAtRoot) };
  const tried = changes.filter(({ at }) => at > failure.at && at < pass.at);
  const edits = step.name === "git push" && /upstream|rejected/.test(error) ? [] : dropDiscarded(tried, between);
  const isSetup = isUnsandboxed || isCheck(step) || step.kind === "install" || IS_MISSING.test(error);
  const weight = isSetup && !remedies.some(({ kind }) => kind === "format") ? WEIGHTS.setup : WEIGHTS.routine;
  if (edits.length > 0) {
    const tied = findFixingEdits(edits, failure.text, error, step);
    if (tied.length === 0 || edits.some(silencesCheck) || isUnclear || !isSameCommand || OS_REFUSAL.test(error)) return;
    const isOldBug = changes.every(({ at }) => at > failure.at);
    const details = { weight: isOldBug ? WEIGHTS.oldBug : WEIGHTS.routine, files: listChangedFiles(tied) };
    ledger.add("fix", { ...fix, edits: tied.slice(0, MAX_EDITS).map(describeEdit) }, [pass, failure, ...tied], details);
  } else if (isSameCommand && !isUnsandboxed) {
    if (remedies.length === 1 || remedies.length === 2) ledger.add("fix", fix, [pass, failure], { weight });
  } else if (remedies.length === 0 && !isUnclear) {
    if (isUnsandboxed) ledger.add("fix", { ...fix, how: "unsandboxed" }, [pass, failure], { weight });
    else ledger.add("fix", { ...fix, ran: [toCommandAtRoot(retry)], how: "retyped" }, [pass, failure], { weight });
  }
}

/** Includes the turn before, in which the failure may be. Its events get negative indexes. */
export function recordFixes(scene: Scene, ledger: Ledger): void {
  if (!scene.runs.some(({ passed }) => passed.length > 0)) return;
  const previous = ledger.previous();
  const shift = previous.events.length;
  const runs = [...previous.runs.map((run) => ({ ...run, at: run.at - shift })), ...scene.runs];
  const changes = [...previous.changes.map((each) => ({ ...each, at: each.at - shift })), ...scene.changes];
  for (const [index, run] of runs.entries()) if (run.failed) recordFix(run, runs.slice(index + 1), changes, ledger);
}

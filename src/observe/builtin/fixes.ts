/** Errors with a proved remedy: a command failed, one thing that is tied to the error changed, and the command passed. */
import type { Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { telltaleLines } from "./failure.ts";
import { dropDiscarded } from "./reverts.ts";
import { type Change, changedFiles, isOutside, PROSE_FILE, type Run, type Scene } from "./scene.ts";
import { baseName, isCheck, NOT_FOUND, SKIPPING_OPTION, type Step, typeFromRoot } from "./steps.ts";
import { makeFact } from "./wording.ts";

/** Past these, too much changed to say what the remedy was. */
const MAX_FILES = 3;
const MAX_RUNS_BETWEEN = 12;
const MAX_EDITS = 4;
const EDIT_CHARS = 300;
/** Only the first two are briefed. A slip in code that was being written does not come back, and a formatter is no news. */
const WEIGHTS = { setup: 0.62, oldBug: 0.35, routine: 0.25 };

/** It passes with time, whatever was done meanwhile. */
const OUTAGE =
  /\b(?:ETIMEDOUT|ECONNRESET|EAI_AGAIN|timed out|50[23] (?:Bad|Service))|not resolve host|dial tcp: lookup/i;
const LACKING = /not (?:found|installed)|(?:cannot|could not|can't) (?:find|locate|resolve)|no module named|missing/i;
/** The machine refused, so no edit of the code is the remedy. */
const REFUSED = /\bE(?:PERM|ACCES|ADDRINUSE|CONNREFUSED)\b|permission denied|not permitted|refused|already in use/i;
const SKIPPING_EDIT =
  /\bskip|\bx(?:it|fail)\b|@ts-|noqa|nolint|(?:-|type: |#\[|@)(?:disable|ignore)|#\[allow|["':] ?["']?off\b|continue-on-error|\|\| true|verify ?= ?false/i;
const ASSERTS = /\b(?:assert|expect\b)/;
/** An identifier or a quoted name. */
const NAME = /\b(?!\w*(?:Error|Exception)\b)\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w*|(?<=['"`])[\w@./-]{3,}(?=['"`])/g;

const dropNumbers = (text: string): string => text.replace(/\d+/g, "");
const isComment = (line: string): boolean => /^(?:# |\/\/ )/.test(line);

/** The same command, or the whole of a suite that it ran a part of. */
function repeats(later: Step, step: Step): boolean {
  const launch = ({ text, words: [program = ""], name, folder }: Step): string =>
    [text.slice(0, text.indexOf(program)), program, name, folder].join();
  const isWithin = (wider: string): boolean => wider === "./..." || step.options.some((own) => own.startsWith(wider));
  const isSame = step.kind === "test" ? later.options.every(isWithin) : `${later.options}` === `${step.options}`;
  return isSame && launch(later) === launch(step);
}

/** The same job typed another way: with a launcher, a variable, a folder or a flag more, or by another program. */
function retypes(later: Step, step: Step, output: string): boolean {
  const skips = ({ text }: Step): boolean => SKIPPING_OPTION.test(text) || / -[nfk]\b|^sudo /.test(text);
  if (skips(later) && !skips(step)) return false;
  if (later.name !== step.name) {
    const args = step.words.slice(1).join(" ");
    const isSameJob = isCheck(step) ? later.kind === step.kind : args !== "" && later.text.endsWith(` ${args}`);
    // Another package manager is the remedy for a manifest that this one cannot read.
    return isSameJob && (NOT_FOUND.test(output) || (step.kind === "install" && step.options.length === 0));
  }
  if (step.name === "git push")
    return /upstream/.test(output) && later.options.some((each) => /^-u$|upstream/.test(each));
  // Any other argument may only choose fewer tests, or ask for something else.
  const isAdvised = (option: string): boolean =>
    option[0] === "-" && (step.kind === "install" || output.includes(option));
  const isKnown = (option: string): boolean => step.options.includes(option) || isAdvised(option);
  const isElsewhere = later.folder !== step.folder && step.folder !== "" && later.folder !== "";
  return !isElsewhere && step.options.every((each) => later.options.includes(each)) && later.options.every(isKnown);
}

function isRemedy({ kind, name, words, text }: Step, failed: Step, error: string): boolean {
  const isNamed = words.slice(1).some((word) => baseName(word).length >= 4 && error.includes(baseName(word)));
  if (kind === "install" || kind === "generate" || kind === "build") return LACKING.test(error) || isNamed;
  if (kind === "format") return failed.kind === "lint" || failed.kind === "format";
  if (name.startsWith("git")) return /pull|rebase/.test(name) && failed.name === "git push" && /rejected/.test(error);
  if (
    /^(?:sudo )?(?:p?kill|(?:docker|podman|brew services|systemctl|service|pg_ctl).* (?:up|start|restart|stop)\b)/.test(
      text,
    ) ||
    kind === "start"
  )
    return REFUSED.test(error);
  const setsVariables = name !== "rm" && /\.env\b/.test(text) && /\b[A-Z]+_[A-Z_]+\b/.test(error);
  return (
    kind === "change" &&
    (isNamed || setsVariables || (name === "export" && error.includes(words[1]?.split("=")[0] ?? "\0")))
  );
}

/** The edits that answer the error: in a file that it names, with a name from it, or a check's only changed file. */
function findTiedEdits(changes: Change[], output: string, error: string, step: Step): Change[] {
  const names = error.match(NAME) ?? [];
  const isTied = ({ file, removed, added }: Change): boolean =>
    output.includes(baseName(file)) || names.some((name) => [...removed, ...added].join().includes(name));
  const code = changes
    .filter(({ removed, added }) => ![...removed, ...added].every(isComment) || removed.length + added.length === 0)
    .filter((change) => !PROSE_FILE.test(change.file) || output.includes(baseName(change.file)));
  const files = changedFiles(code).length;
  const isProved = files <= MAX_FILES && (code.some(isTied) || (files === 1 && isCheck(step)));
  return isProved ? code.toSorted((a, b) => Number(isTied(b)) - Number(isTied(a))) : [];
}

/** Whether an edit turns a check off, or only takes away what a test asserts. */
function silencesCheck({ file, added, removed }: Change): boolean {
  const code = added.filter((line) => !isComment(line)).join("\n");
  const dropsTest = ASSERTS.test(removed.join())
    ? !ASSERTS.test(code)
    : /test|spec/i.test(file) && !code && removed.length > 2;
  return dropsTest || added.some((line) => SKIPPING_EDIT.test(line));
}

function describeEdit({ file, removed, added }: Change): string {
  const [before, after] = [clip(removed.join(" "), EDIT_CHARS / 3), clip(added.join(" "), EDIT_CHARS)];
  return `${file}: ${[before && `- ${before}`, after && `+ ${after}`].filter(Boolean).join(" ")}`;
}

function explain(runs: Run[], changes: Change[], failure: Run, step: Step, pass: Run, proof: Step): Observation[] {
  // What the passing run prints too is noise.
  const noise = dropNumbers(pass.text);
  const error = telltaleLines(failure.text)
    .filter((line) => !noise.includes(dropNumbers(line)))
    .slice(0, 3)
    .join("\n");
  const between = runs.filter(({ at, failed }) => at > failure.at && at <= pass.at && !failed);
  const isUnsandboxed = pass.call.escalated && !failure.call.escalated && repeats(proof, step);
  if (!error || (OUTAGE.test(failure.text) && !isUnsandboxed) || between.length > MAX_RUNS_BETWEEN) return [];
  const tried = changes.filter(({ at }) => at > failure.at && at < pass.at);
  const edits = step.name === "git push" && /upstream|rejected/.test(error) ? [] : dropDiscarded(tried, between);
  const fresh = between
    .flatMap((run) => run.steps.slice(0, run === pass ? run.steps.indexOf(proof) : undefined))
    .filter(({ conditional, text }) => !conditional && !failure.steps.some((each) => each.text === text));
  const remedies = fresh.filter((each) => isRemedy(each, step, error));
  const isMuddled = fresh.some(
    (each) => /change|install|inline|format/.test(each.kind) && !remedies.includes(each) && !/^git /.test(each.name),
  );
  const fields = { command: typeFromRoot(step), error, ran: remedies.map(typeFromRoot) };
  if (edits.length > 0) {
    const tied = findTiedEdits(edits, failure.text, error, step);
    if (tied.length === 0 || edits.some(silencesCheck) || isMuddled || !repeats(proof, step) || REFUSED.test(error))
      return [];
    const weight = changes.some(({ at }) => at < failure.at) ? WEIGHTS.routine : WEIGHTS.oldBug;
    const fix = { ...fields, edits: tied.slice(0, MAX_EDITS).map(describeEdit) };
    return [makeFact("fix", fix, [pass, failure, ...tied], { weight, files: changedFiles(tied) })];
  }
  const how = isUnsandboxed ? "unsandboxed" : repeats(proof, step) ? undefined : "retyped";
  if (how ? remedies.length > 0 || isMuddled : remedies.length === 0 || remedies.length > 2) return [];
  const isSetup = isUnsandboxed || isCheck(step) || step.kind === "install" || LACKING.test(error);
  const weight = isSetup && !remedies.some(({ kind }) => kind === "format") ? WEIGHTS.setup : WEIGHTS.routine;
  const ran = how === "retyped" ? [typeFromRoot(proof)] : fields.ran;
  return [makeFact("fix", { ...fields, ran, how }, [pass, failure], { weight })];
}

/** The failure may be in the turn before. Only the last failure before a pass counts, since the remedy followed that one. */
export function findFixes(scene: Scene, previous: Scene): Observation[] {
  const shift = previous.events.length;
  const runs = [...previous.runs.map((run) => ({ ...run, at: run.at - shift })), ...scene.runs];
  const changes = [...previous.changes.map((change) => ({ ...change, at: change.at - shift })), ...scene.changes];
  return runs.flatMap((failure, index) => {
    const step = failure.culprit;
    if (!step || step.kind === "inline" || isOutside(step.folder)) return [];
    const isAttempt = (later: Step): boolean => repeats(later, step) || retypes(later, step, failure.text);
    const next = runs.slice(index + 1).find(({ steps }) => steps.some(isAttempt));
    const proof = next?.passed.find(isAttempt);
    return next && proof && next.at >= 0 ? explain(runs, changes, failure, step, next, proof) : [];
  });
}

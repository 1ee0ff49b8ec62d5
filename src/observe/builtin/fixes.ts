/** Errors with a proved remedy: a command failed, one thing that is tied to the error changed, and the command passed. */
import type { Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { telltaleLines } from "./failure.ts";
import { keepStanding } from "./reverts.ts";
import { type Change, changedFiles, type Run, type Scene } from "./scene.ts";
import { baseName, doesWork, isCheck, type Step, typeFromRoot } from "./steps.ts";
import { makeFact } from "./wording.ts";

const MAX_FILES = 3;
const MAX_EDITS = 4;
const EDIT_CHARS = 300;
/** After this many other commands, too much may have changed. */
const MAX_RUNS_BETWEEN = 12;

/** It passes with time, whatever was done meanwhile. */
const OUTAGE =
  /\b(?:ETIMEDOUT|ECONNRESET|EAI_AGAIN|timed out)\b|Could not resolve host|dial tcp: lookup|\b50[23] (?:Bad|Service)/i;
const MISSING_DEPENDENCY =
  /not found|(?:cannot|could not|can't) (?:find|locate|resolve)|no module named|not installed|missing/i;
/** The machine refused, so no edit of the code is the remedy. */
const ENVIRONMENT = /\bE(?:PERM|ACCES|ADDRINUSE|CONNREFUSED)\b|permission denied|not permitted|connection refused/i;
const SKIPPING_OPTION =
  /no-verify|skip|ignore|exclude|deselect|passWithNoTests|no-check|no-gpg|insecure|--force\b|\bHUSKY=0|hooksPath| -[nfk]\b/i;
const SKIPPING_EDIT =
  /\.skip\b|\bx(?:it|fail|describe)\b|\bSkip\w*\(|@ts-(?:ignore|nocheck|expect)|noqa|nolint|type: ignore|-(?:disable|ignore)\b|#\[(?:ignore|allow)|@(?:Disabled|Ignore)/;
const PROSE_FILE = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|README|notes\.txt)$/;

const isRemote = ({ name }: Step): boolean => /^git (?:push|pull|commit)$/.test(name);

/** The step whose failure a run shows, when only one can have failed or the output names it. */
export function findFailedStep({ failed, steps, text }: Run): Step | undefined {
  const suspects = failed ? steps.filter((step) => !step.conditional && (doesWork(step) || isRemote(step))) : [];
  if (suspects.length === 1) return suspects[0];
  const named = suspects.filter(({ name }) => telltaleLines(text).some((line) => line.includes(name)));
  return named.length === 1 ? named[0] : undefined;
}

/** Words of 4 or more characters, such as names, paths' parts and numbers. */
const tokens = (text: string): Set<string> => new Set(text.toLowerCase().match(/[a-z\d_]{4,}/g));
const share = (one: string, other: string): boolean => !tokens(one).isDisjointFrom(tokens(other));

/** The same command, or the whole of a suite that it ran a part of. */
function repeats(later: Step, step: Step): boolean {
  const wanted = later.options.filter((option) => option !== "./...");
  const isSuite = step.kind === "test" && wanted.every((option) => step.options.some((own) => own.startsWith(option)));
  const launches = ({ text, words }: Step): string => text.slice(0, text.indexOf(words[0] ?? "")) + words[0];
  return (
    later.name === step.name &&
    later.folder === step.folder &&
    launches(later) === launches(step) &&
    (isSuite || `${later.options}` === `${step.options}`)
  );
}

/** The same job typed another way: with a launcher, a variable, a folder or a flag more, or by another program. */
function retypes(later: Step, step: Step, output: string): boolean {
  if (SKIPPING_OPTION.test(later.text) && !SKIPPING_OPTION.test(step.text)) return false;
  const added = later.options.filter((option) => !step.options.includes(option));
  const keepsAll = step.options.every((option) => later.options.includes(option));
  // Any other argument may only choose fewer tests, or ask for something else.
  const isAdvised = /^git push$/.test(step.name)
    ? /upstream/.test(output)
    : added.every((each) => output.includes(each));
  if (later.name === step.name)
    return (
      keepsAll &&
      (added.length === 0 ||
        (step.kind !== "test" && isAdvised) ||
        (step.kind === "install" && added.every((each) => each.startsWith("--"))))
    );
  return (
    isCheck(step) &&
    later.kind === step.kind &&
    MISSING_DEPENDENCY.test(output) &&
    telltaleLines(output).some(
      (line) =>
        (/not found|missing script/i.test(line) && share(line, step.text + step.name.padEnd(4, "_"))) ||
        line.endsWith(step.words[0] ?? "\0"),
    )
  );
}

function isRemedy({ kind, name, words, text }: Step, failed: Step, error: string): boolean {
  if (kind === "install" || kind === "generate" || kind === "build")
    return MISSING_DEPENDENCY.test(error) || share(words.slice(1).join(" "), error);
  if (kind === "format") return failed.kind === "lint" || failed.kind === "format";
  if (/^git (?:pull|rebase)$/.test(name)) return failed.name === "git push" && /rejected|behind/.test(error);
  if (/^(?:docker|p?kill)/.test(name) || kind === "start") return /refused|in use|ADDRINUSE|connect/i.test(error);
  return (
    !name.startsWith("git") &&
    (kind === "change" || text.startsWith("./")) &&
    share(words.map(baseName).join(" "), error)
  );
}

/** The edits that answer the error: in a file that it names, with a name from it, or the only file that changed. */
function findTiedEdits(changes: Change[], { text }: Run, step: Step, error: string): Change[] {
  const stem = (file: string): string => baseName(file).replace(/\.\w+$/, "");
  const names = error.match(/\b\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w*|(?<=['"`])[\w@./-]{3,}(?=['"`])/g) ?? [];
  const tied = changes.filter(
    ({ file, removed, added }) =>
      text.includes(baseName(file)) ||
      (!PROSE_FILE.test(file) &&
        (error.includes(`${stem(file)}.`) ||
          names.some(
            (name) => !/(?:Error|Exception)$/.test(name) && [...removed, ...added].some((line) => line.includes(name)),
          ))),
  );
  const code = changes.filter(({ file }) => !PROSE_FILE.test(file) || tied.some((each) => each.file === file));
  // When other files changed too, any of them may be the remedy.
  const isProved = changedFiles(code).length === 1 ? isCheck(step) || tied.length > 0 : tied.length > 0;
  return isProved && changedFiles(code).length <= MAX_FILES
    ? code.toSorted((a, b) => +tied.includes(b) - +tied.includes(a))
    : [];
}

function describeEdit({ file, removed, added }: Change): string {
  const [before, after] = [clip(removed.join(" "), EDIT_CHARS / 3), clip(added.join(" "), EDIT_CHARS)];
  return `${file}: ${[before && `- ${before}`, after && `+ ${after}`].filter(Boolean).join(" ")}`;
}

function explain(
  { runs, changes }: Pick<Scene, "runs" | "changes">,
  failure: Run,
  step: Step,
  pass: Run,
  proof: Step,
): Observation[] {
  const error = telltaleLines(failure.text).slice(0, 3).join("\n");
  const between = runs.filter(({ at }) => at > failure.at && at <= pass.at);
  const edits = keepStanding(
    changes.filter(({ at }) => at > failure.at && at < pass.at),
    between,
  );
  const before = between.flatMap((run) =>
    run.failed ? [] : run.steps.slice(0, run === pass ? run.steps.indexOf(proof) : undefined),
  );
  const fresh = before.filter((each) => !each.conditional && !failure.steps.some(({ text }) => text === each.text));
  const remedies = fresh.filter((each) => isRemedy(each, step, error));
  const others = fresh.filter(
    (each) =>
      !remedies.includes(each) &&
      ["change", "install", "inline", "format"].includes(each.kind) &&
      each.name !== "git add",
  );
  const fields = { command: typeFromRoot(step), error };
  const evidence = [pass.id, failure.id];
  const subject = `fix:${step.name} ${[...tokens(error.split("\n")[0]?.replace(/\S*\/|\d+/g, "") ?? "")].join(" ")}`;
  if (!error || OUTAGE.test(failure.text) || between.length > MAX_RUNS_BETWEEN) return [];
  if (edits.length === 0) {
    const retyped = !repeats(proof, step);
    const ran = retyped ? [proof] : remedies;
    if (ran.length === 0 || ran.length > 2 || (retyped && remedies.length + others.length > 0)) return [];
    // That a formatter mends formatting, or that git advises a flag, is no news before it happens.
    const isRoutine =
      ran.some((each) => each.kind === "format" || isRemote(each)) ||
      !(isCheck(step) || step.kind === "install" || MISSING_DEPENDENCY.test(error));
    return [
      makeFact(
        "fix",
        { ...fields, ran: ran.map(typeFromRoot), retyped },
        { evidence, subject, weight: isRoutine ? 0.25 : 0.62 },
      ),
    ];
  }
  const tied = findTiedEdits(edits, failure, step, error);
  const isMuddled = !repeats(proof, step) || others.length > 0 || ENVIRONMENT.test(error);
  if (tied.length === 0 || isMuddled || edits.some(({ added }) => added.some((line) => SKIPPING_EDIT.test(line))))
    return [];
  // A slip in code that was being written does not come back.
  const isSlip = changes.some(({ at }) => at < failure.at);
  return [
    makeFact(
      "fix",
      { ...fields, edits: tied.slice(0, MAX_EDITS).map(describeEdit), ran: remedies.map(typeFromRoot) },
      {
        evidence: [...evidence, ...tied.map(({ id }) => id)],
        subject,
        files: changedFiles(tied),
        weight: isSlip ? 0.2 : 0.35,
      },
    ),
  ];
}

/** The failure may be in the turn before. Only the last failure before a pass counts, since the remedy followed that one. */
export function findFixes(scene: Scene, previous: Scene): Observation[] {
  const earlier = <Item extends { at: number }>(item: Item): Item => ({
    ...item,
    at: item.at - previous.events.length,
  });
  const both = {
    runs: [...previous.runs.map(earlier), ...scene.runs],
    changes: [...previous.changes.map(earlier), ...scene.changes],
  };
  return both.runs.flatMap((failure, index) => {
    const step = findFailedStep(failure);
    if (!step || step.kind === "inline") return [];
    const isAttempt = (later: Step): boolean => repeats(later, step) || retypes(later, step, failure.text);
    const next = both.runs.slice(index + 1).find(({ steps }) => steps.some(isAttempt));
    const proof = next?.passed.find(isAttempt);
    return next && proof && next.at >= 0 ? explain(both, failure, step, next, proof) : [];
  });
}

/** An error with its proven remedy: a command failed, something was changed, and the same command then passed. */

import type { Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { errorLines, isProven, outputLines } from "./failure.ts";
import { code, fileList, isTestFile, observation } from "./observation.ts";
import { filesOf, isScratch, type Run, type Scene, type ToolEvent } from "./scene.ts";
import { joinWithin, TITLE_CHARS } from "./sentence.ts";
import { baseName, essence, isJob, rewrites, type Step, typed } from "./shell.ts";
import { discards, passedSteps } from "./undoing.ts";
import { hasSubstance } from "./words.ts";

const MAX_REMEDIES = 4;
const MAX_EDIT_CHARS = 300;
const BRIEF_CHARS = 45;

const PROSE_FILE =
  /\.(?:md|mdx|rst|adoc)$|(?<!requirements[\w/-]*|constraints|CMakeLists|(?:tests?|golden|fixtures?|testdata)\/[\w/.-]+)\.txt$|(?:^|\/)(?:LICEN[CS]E|NOTICE|AUTHORS|README|CHANGELOG)$/;
/** It passes with time, whatever was done meanwhile. */
const OUTAGE =
  /\bdial tcp: lookup|\b(?:ETIMEDOUT|ECONNRESET|EAI_AGAIN)\b|Could not resolve host|Temporary failure in name|\b50[23] (?:Bad Gateway|Service)/;

/** The command that a run stands or falls by. */
function mainStep({ steps }: Run): Step | undefined {
  return (
    steps.findLast(({ kind }) => isJob(kind)) ??
    steps.findLast(({ kind, words }) => kind === "other" || /^git (?:commit|push)/.test(words.join(" ")))
  );
}

function startsWith(words: string[], start: string[]): boolean {
  return start.every((word, index) => word === words[index] || words[index]?.startsWith(`${word}::`));
}

/** Whether a pass of `later` mends `step`: it is the same command, perhaps with more flags, or the suite that holds it. */
function proves(later: Step, step: Step): boolean {
  if (later.kind !== step.kind || (later.folder && step.folder && later.folder !== step.folder)) return false;
  const [passed, failed] = [essence(later), essence(step)];
  const suite = passed.filter((word) => word !== "./...");
  // More arguments to a test runner may only choose fewer tests.
  if (step.kind === "test") return startsWith(failed, suite);
  return startsWith(passed, failed) && passed.slice(failed.length).every((word) => word.startsWith("--"));
}

function isRemedy({ kind, words }: Step): boolean {
  const line = words.join(" ");
  if (kind === "change")
    return (
      !/^(?:git (?:add|commit|push|stash)|echo|printf|cat)\b/.test(line) && !isScratch(line) && !PROSE_FILE.test(line)
    );
  return (
    (kind === "run" && /\.sh\b|^(?:make|just) /.test(line)) ||
    kind === "setup" ||
    kind === "build" ||
    /\b(?:start|restart|up|format|fmt|clean)\b| (?:--fix|--write|-w)\b/.test(line)
  );
}

/** The lines that an edit removed and added, by file. Lines on both sides are only its context. */
function changesOf({ call }: ToolEvent): { file: string; removed: string[]; added: string[] }[] {
  return `\n${call.input}`
    .split("\n*** ")
    .slice(1)
    .map((section) => {
      const [file = "", ...lines] = section.split("\n");
      const side = (mark: string): Set<string> =>
        new Set(
          lines
            .filter((line) => line.startsWith(mark))
            .map((line) => oneLine(line.slice(1)))
            .filter(Boolean),
        );
      const [before, after] = [side("-"), side("+")];
      const known = call.files.find((path) => file.endsWith(path)) ?? file;
      return { file: known, removed: [...before.difference(after)], added: [...after.difference(before)] };
    });
}

/** A command short enough for a title: whole, or its first words. */
function brief({ text, words }: Step): string {
  if (text.length <= BRIEF_CHARS && !text.includes("$(")) return code(text, BRIEF_CHARS);
  const quoted = words.findIndex((word) => /^["']/.test(word));
  const first = words.slice(0, quoted < 0 ? undefined : quoted).map(shortened);
  return code(joinWithin(first, " ", BRIEF_CHARS).replace(/ -\S+$/, ""), BRIEF_CHARS);
}

/** With long paths cut down to the file's name, and without pytest's margin. */
function shortened(text: string): string {
  return text.replace(/^E +/, "").replace(/(?<![\w:/.-])(?:[\w.-]*\/){3,}(?=[\w-]+\.\w)/g, "");
}

/** A fault of the environment comes back, and so may an old bug. A slip in code that was being written does not. */
function weigh({ step, edits, commands }: Repair, ownSlip: boolean): number {
  if (edits.length === 0 && !commands.some((each) => rewrites(each.step))) return 0.66;
  if (!ownSlip && edits.length === 0) return 0.2;
  if (!ownSlip) return 0.58 - (step.kind === "lint" ? 0.2 : 0) - (filesOf(edits).every(isTestFile) ? 0.24 : 0);
  return step.kind === "lint" || step.kind === "build" ? 0.15 : 0.28;
}

interface Repair {
  failure: Run;
  pass: Run;
  step: Step;
  edits: ToolEvent[];
  /** Remedy commands, the passing one among them if it was typed differently. */
  commands: { step: Step; id: number }[];
}

function describe(repair: Repair, ownSlip: boolean): Observation {
  const { failure, pass, step, edits, commands } = repair;
  const errors = errorLines(failure.text);
  const shown =
    errors.length > 0
      ? errors.slice(0, 3)
      : outputLines(failure.text)
          .slice(-1)
          .map((line) => clip(line, 200));
  const isNamed = (file: string): number => Number(failure.text.includes(baseName(file)));
  const telling = (edit: ToolEvent): number => Math.max(...edit.call.files.map(isNamed));
  const changes = edits
    .toSorted((a, b) => telling(b) - telling(a))
    .slice(0, MAX_REMEDIES)
    .flatMap(changesOf);
  const files = filesOf(edits).sort((a, b) => isNamed(b) - isNamed(a));
  const ran = commands.map((each) => typed(each.step));
  const remedy =
    files.length > 0
      ? `editing ${fileList(files, 40)}`
      : commands.some((each) => rewrites(each.step))
        ? "editing files from the shell"
        : `running ${code(ran.at(-1) ?? "", 70)}`;
  const frame = (error: string): string => `${brief(step)} failed with "${error}"; fixed by ${remedy}`;
  // "Expected: 3" means little without the lines that follow it.
  const gist = hasSubstance(shown[0] ?? "", 3) ? (shown[0] ?? "") : shown.join("; ");
  const title = frame(clip(shortened(gist), Math.max(40, Math.min(110, TITLE_CHARS - frame("").length))));
  const line = changes.length === 1 && changes[0]?.added.length === 1 ? `: ${code(changes[0].added[0] ?? "", 90)}` : "";
  return observation({
    role: "fix",
    fields: { command: typed(step), error: shown.join("\n") },
    type: "bugfix",
    title: title.length + line.length <= TITLE_CHARS ? title + line : title,
    facts: [
      `Command: ${typed(step)}`,
      `Error: ${shown.join("\n")}`,
      ...changes.slice(0, MAX_REMEDIES).map(({ file, removed, added }) => {
        const [before, after] = [clip(removed.join(" "), MAX_EDIT_CHARS / 3), clip(added.join(" "), MAX_EDIT_CHARS)];
        return `Edit: ${file}: ${[before && `- ${before}`, after && `+ ${after}`].filter(Boolean).join(" ")}`;
      }),
      ...ran.slice(-MAX_REMEDIES).map((text) => `Ran: ${clip(oneLine(text), MAX_EDIT_CHARS)}`),
    ],
    concepts: ["problem-solution"],
    files,
    evidence: [pass.id, failure.id, ...[...edits, ...commands].map(({ id }) => id)],
    provenance: "tool",
    weight: Math.min(weigh(repair, ownSlip), hasSubstance(gist, 3) ? 1 : 0.15),
  });
}

function commandsBetween(runs: Run[], failure: Run, step: Step, pass: Run, proof: Step): Repair["commands"] {
  const between = runs.slice(runs.indexOf(failure) + 1, runs.indexOf(pass) + 1).filter((run) => run.passed);
  const commands = between.flatMap((run) => {
    const steps = run === pass ? run.steps.slice(0, run.steps.indexOf(proof)) : run.steps;
    const fresh = steps.filter((each) => isRemedy(each) && !failure.steps.some(({ text }) => text === each.text));
    return fresh.map((each) => ({ step: each, id: run.id }));
  });
  const launcher = ({ text, words }: Step): string =>
    text.slice(0, text.length - words.slice(1).join(" ").length).trim();
  const retyped =
    launcher(proof) !== launcher(step) ||
    (proof.kind !== "test" && essence(proof).length > essence(step).length) ||
    (proof.folder !== "" && step.folder === "");
  return retyped ? [...commands, { step: proof, id: pass.id }] : commands;
}

/** A check piped into `grep` fails in silence when all is well, and a call that a host cancelled never ran. */
function saysWhy({ call, text }: Run, step: Step): boolean {
  const ownCode = Boolean(call.exitCode) && step.exit === "reported";
  return ((ownCode && /\w/.test(text.replace("(no output)", ""))) || errorLines(text).length > 0) && !OUTAGE.test(text);
}

interface Pair {
  failure: Run;
  step: Step;
  pass?: Run;
  /** The step of `pass` that repeats `step`. */
  proof?: Step;
}

/** Failures that said why, each with the first later run that passed. */
function pairs(runs: Run[]): Pair[] {
  const found: Pair[] = [];
  for (const run of runs) {
    const open = found.filter(({ pass }) => !pass);
    const step = mainStep(run);
    if (run.passed) {
      for (const pair of open) {
        pair.proof = run.steps.find((later) => proves(later, pair.step) && isProven(run, later));
        if (pair.proof) pair.pass = run;
      }
    } else if (step && run.failed && !open.some((pair) => proves(step, pair.step) || proves(pair.step, step))) {
      if (saysWhy(run, step)) found.push({ failure: run, step });
    }
  }
  return found;
}

export function fixes(scene: Scene, previous: Scene): Observation[] {
  if (!scene.runs.some((run) => run.passed && mainStep(run))) return [];
  const runs = [...previous.runs, ...scene.runs];
  const order = new Map([...previous.events, ...scene.events].map(({ id }, index) => [id, index]));
  const at = ({ id }: ToolEvent): number => order.get(id) ?? 0;
  return pairs(runs).flatMap(({ failure, step, pass, proof }) => {
    if (!pass || !proof || !scene.runs.includes(pass)) return [];
    const matters = (file: string): boolean => !PROSE_FILE.test(file) || failure.text.includes(baseName(file));
    const tried = [...previous.edits, ...scene.edits].filter(
      (edit) => at(edit) > at(failure) && at(edit) < at(pass) && edit.call.files.some(matters),
    );
    const stands = (edit: ToolEvent): boolean => {
      const later = passedSteps(runs.filter((run) => at(run) > at(edit) && at(run) < at(pass)));
      const restored = later.some(({ text }) => /^git stash (?:pop|apply)/.test(text));
      return restored || !edit.call.files.every((file) => later.some((each) => discards(each, file)));
    };
    const edits = tried.filter(stands);
    const commands = commandsBetween(runs, failure, step, pass, proof).filter(
      (each) => !filesOf(tried).some((file) => discards(each.step, file)),
    );
    if (filesOf(edits).length + commands.length === 0) return [];
    const ownSlip = (scene.runs.includes(failure) ? scene : previous).edits.some((edit) => at(edit) < at(failure));
    return describe({ failure, pass, step, edits, commands }, ownSlip);
  });
}

/** The tests, checks and builds that were failing when the turn ended, each as a sentence. */
export function stillFailing({ runs, closing }: Scene): string[] {
  const ended = runs.filter(({ call }) => call.failed !== null || closing.length === 0);
  return ["test", "lint", "build"].flatMap((kind) => {
    const last = ended.findLast(({ steps }) => steps.some((step) => step.kind === kind));
    const step = last?.failed ? mainStep(last) : undefined;
    const error = last && step?.kind === kind && errorLines(last.text)[0];
    return step && error ? `${brief(step)} failed when last run: ${clip(shortened(error), 100)}` : [];
  });
}

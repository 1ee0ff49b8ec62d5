/** Commands that work in this project: how it is built, tested, checked, run and deployed. */

import type { Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { errorLines, isProven, outputLines } from "./failure.ts";
import { code, observation } from "./observation.ts";
import { isScratch, type Scene } from "./scene.ts";
import { essence, isJob, type Job, type Step, typed, variablesOf } from "./shell.ts";

const MAX_COMMAND_CHARS = 140;
const MAX_COMMANDS = 5;

const JOBS: Record<Job, { label: string; weight: number }> = {
  test: { label: "Tests run with", weight: 0.6 },
  deploy: { label: "Release or deploy with", weight: 0.58 },
  lint: { label: "Checks run with", weight: 0.5 },
  build: { label: "Builds with", weight: 0.52 },
  run: { label: "Runs with", weight: 0.42 },
  setup: { label: "Set up with", weight: 0.4 },
};

const DOES_NOTHING =
  / --(?:no-run|collect-only|co|list(?:-?[Tt]ests)?|dry-run|help|version)(?![\w-])| test\b.* (?:-DskipTests|-Dmaven\.test\.skip|-x test)/;
const TARGET = /^(?:-run|-[ktm]|--grep|--filter|--test-\w*)$|^(?![./]\/\.\.\.$).*[/"']|\.\w{1,4}$/;

/** That a script runs, or that `npm install` installs, is no news. How the project is started is. */
function isTelling({ kind, words }: Step): boolean {
  const line = words.join(" ");
  if (kind === "setup") return !/^\S+ (?:mod )?(?:install|ci|sync|tidy|restore|download)$/.test(line);
  return (
    kind !== "run" ||
    /\b(?:start|serve|server|dev|up|runserver|uvicorn|bootRun)\b|^(?:cargo|dotnet|flutter) run$/.test(line)
  );
}

/**
 * The command without this time's flags and targets, and how much less it is worth for having them.
 * Its variants share one subject, so that they replace each other but never the plain command.
 */
function generalForm(step: Step): { name: string; discount: number } {
  const words = essence(step);
  const start = /^(?:node|tsx|python|ruby|php|bun|deno)$/.test(words[0] ?? "") ? 2 : 1;
  // Elsewhere, other arguments make another job: another platform, stage or service.
  if (step.kind !== "test" && step.kind !== "lint")
    return { name: [...variablesOf(step), ...words].join(" "), discount: isTelling(step) ? 0 : 0.24 };
  const extras = words.slice(start);
  const first = extras.findIndex((word) => word.startsWith("-") || TARGET.test(word));
  if (first < 0) return { name: words.join(" "), discount: 0 };
  return {
    name: `${words.slice(0, start + first).join(" ")} …`,
    discount: extras.some((word) => TARGET.test(word)) ? 0.32 : 0.16,
  };
}

/** Adding one package is a change, and a script of the turn's own making has proved nothing about the project. */
function isReusable(step: Step, { files }: Scene): boolean {
  if (
    typed(step).length > MAX_COMMAND_CHARS ||
    /\$[\w({]/.test(step.text) ||
    isScratch(step.text.replace(/\w+=\S+/g, "")) ||
    /^[~/]/.test(step.text)
  )
    return false;
  if (step.kind === "setup") return !/ (?:add|get|install|update|upgrade|download)(?: -\S+)* [^-.]/.test(step.text);
  return step.kind !== "run" || !files.some((file) => /debug|tmp|scratch|repro/.test(file) && step.text.includes(file));
}

export function commands(scene: Scene): Observation[] {
  const best = new Map<string, Observation>();
  for (const run of scene.runs) {
    if (!run.passed || run.call.input.includes("||")) continue;
    for (const step of run.steps) {
      if (!isJob(step.kind) || !isReusable(step, scene) || DOES_NOTHING.test(step.text)) continue;
      // Where the exit code is hidden, any sign of an error is reason enough to recommend nothing.
      if (!isProven(run, step) && errorLines(run.text).length > 0) continue;
      const { name, discount } = generalForm(step);
      // The briefing looks for the plain commands of any age by their subjects.
      const subject = `${discount > 0 ? "variant" : "command"}:${step.folder ? `${step.folder}: ` : ""}${name}`;
      const { label, weight } = JOBS[step.kind];
      const made = observation({
        role: "command",
        type: "discovery",
        title: `${label} ${code(typed(step), MAX_COMMAND_CHARS)}`,
        // What a program printed is kept as values, which a later run can supersede.
        facts:
          step.kind === "run"
            ? []
            : [`Output: ${clip(oneLine(outputLines(run.text).slice(-2).join(" ")), 160) || "(none)"}`],
        narrative: run.call.purpose ?? "",
        concepts: ["how-it-works"],
        evidence: [run.id],
        provenance: "tool",
        weight: weight - discount - (step.folder ? 0.06 : 0),
        subject,
      });
      best.set(subject, made);
    }
  }
  return [...best.values()].sort((a, b) => b.weight - a.weight).slice(0, MAX_COMMANDS);
}

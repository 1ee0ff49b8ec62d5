/** Commands that work in this project: how it is built, tested, checked, run and deployed. */

import type { Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { outputLines } from "./failure.ts";
import { code, observation } from "./observation.ts";
import { isScratch, type Scene } from "./scene.ts";
import { essence, isJob, type Job, type Step, typed } from "./shell.ts";

const MAX_COMMAND_CHARS = 140;
const MAX_COMMANDS = 5;

const JOBS: Record<Job, { label: string; weight: number }> = {
  test: { label: "Tests run with", weight: 0.6 },
  deploy: { label: "Release or deploy with", weight: 0.58 },
  lint: { label: "Checks run with", weight: 0.54 },
  build: { label: "Builds with", weight: 0.52 },
  run: { label: "Runs here:", weight: 0.4 },
  setup: { label: "Set up with", weight: 0.36 },
};

/** The command without the files, packages or tests that it was pointed at this time. */
function generalForm(step: Step): string[] {
  const words = essence(step);
  const isTarget = (word: string, index: number): boolean =>
    index > 0 &&
    (/^(?:-run|-k|-t|--grep|--filter|--test\w*)$/.test(word) || (/[/"']|\.\w{1,4}$/.test(word) && word !== "./..."));
  const script = /^(?:node|tsx|python|ruby|php|bun|deno)$/.test(words[0] ?? "") && words[1] !== "test";
  const end =
    step.kind === "run" || step.kind === "deploy"
      ? -1
      : words.findIndex((word, index) => isTarget(word, index) && !(script && index === 1));
  return end < 0 ? words : words.slice(0, end);
}

/** Adding one package is a change, and a script of the turn's own making has proved nothing about the project. */
function isReusable(step: Step, { files }: Scene): boolean {
  if (typed(step).length > MAX_COMMAND_CHARS || /\$[\w({]/.test(step.text) || step.words.some(isScratch)) return false;
  if (step.kind === "setup") return !/ (?:add|get|install|update|upgrade)(?: -\S+)* [^-.]/.test(step.text);
  return step.kind !== "run" || !files.some((file) => /debug|tmp|scratch|repro/.test(file) && step.text.includes(file));
}

export function commands(scene: Scene): Observation[] {
  const best = new Map<string, Observation>();
  for (const run of scene.runs) {
    if (run.failed || /\|\|/.test(run.call.input)) continue;
    for (const step of run.steps) {
      if (!isJob(step.kind) || !isReusable(step, scene)) continue;
      const general = generalForm(step);
      const narrow = general.length < essence(step).length;
      const subject = `command:${step.folder ? `${step.folder}: ` : ""}${general.join(" ")}${narrow ? " …" : ""}`;
      const { label, weight } = JOBS[step.kind];
      const made = observation({
        role: "command",
        type: "discovery",
        title: `${narrow && step.kind === "test" ? "Chosen tests run with" : label} ${code(typed(step), MAX_COMMAND_CHARS)}`,
        facts: [`Output: ${clip(oneLine(outputLines(run.text).slice(-2).join(" ")), 160) || "(none)"}`],
        narrative: run.call.purpose ?? "",
        concepts: ["how-it-works"],
        evidence: [run.id],
        provenance: "tool",
        weight: narrow ? weight - 0.28 : weight,
        subject,
      });
      best.set(subject, made);
    }
  }
  return [...best.values()].sort((a, b) => b.weight - a.weight).slice(0, MAX_COMMANDS);
}

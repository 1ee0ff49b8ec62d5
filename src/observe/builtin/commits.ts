/** The commits that a turn made, by what git itself printed. */

import type { Observation } from "../../core/memory.ts";
import { outputLines } from "./failure.ts";
import { observation } from "./observation.ts";
import type { Run, Scene } from "./scene.ts";

export interface Commit {
  id: string;
  subject: string;
  run: Run;
}

const MADE = /^\[(?:detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.+)/;
const LOGGED = /^([0-9a-f]{7,40}) (?:\(HEAD[^)]*\) )?(.{8,})/;

function madeBy(run: Run): Commit[] {
  if (
    run.steps.every(({ kind }) => kind === "look" || kind === "print") ||
    !/commit|cherry-pick|revert|rebase/.test(run.call.input)
  )
    return [];
  const lines = outputLines(run.text);
  const matching = (pattern: RegExp): Commit[] =>
    lines.flatMap((line) => {
      const [, id, subject] = pattern.exec(line) ?? [];
      return id && subject ? { id, subject, run } : [];
    });
  const made = matching(MADE);
  // A quiet commit shows only in a `git log` that follows it, as the line with the message that was given.
  return made.length > 0 || run.failed
    ? made
    : matching(LOGGED)
        .filter(({ subject }) => run.call.input.includes(subject))
        .slice(0, 1);
}

function amends({ run }: Commit): boolean {
  return run.steps.some(({ words }) => words.includes("--amend"));
}

/** Without those that were amended away. */
export function commitsOf({ runs }: Scene): Commit[] {
  const all = runs.flatMap(madeBy);
  return all.filter((_, index) => !all.slice(index + 1, index + 2).some(amends));
}

export function commits(scene: Scene): Observation[] {
  const made = commitsOf(scene);
  return made.map(({ id, subject, run }) =>
    observation({
      role: "commit",
      type: changeType(subject),
      title: `Committed ${id}: ${subject}`,
      concepts: ["what-changed"],
      evidence: [run.id],
      provenance: "tool",
      // A commit of earlier turns' work repeats their outcomes; one of this turn's work stands in for its outcome.
      weight: scene.files.length === 0 ? 0.34 : made.length > 3 ? 0.42 : 0.5,
      subject: `commit:${id}`,
    }),
  );
}

/** The subject of the last turn's commit, when this turn began by amending it. */
export function amended(scene: Scene, previous: Scene): string[] {
  const replaced = scene.runs.flatMap(madeBy).slice(0, 1).some(amends) ? commitsOf(previous).slice(-1) : [];
  return replaced.map(({ id }) => `commit:${id}`);
}

const CHANGE_TYPES: [string, RegExp][] = [
  ["bugfix", /\b(?:fix(?:e[sd]|ing)?|bugs?|broken|crash\w*|fail\w*|regression|repair\w*)\b/i],
  ["refactor", /\b(?:refactor|renam|extract|simplif|restructur|dedup|clean(?:ed)? ?up|mov(?:e|ed) )/i],
  ["feature", /\b(?:feat|add(?:s|ed)?|implement\w*|creat\w+|introduc\w+|support|new)\b/i],
];

/** The type of a change, by the first telling word of its description. */
export function changeType(description: string): string {
  const found = CHANGE_TYPES.map(([type, pattern]) => ({ type, at: description.search(pattern) })).filter(
    ({ at }) => at >= 0,
  );
  return found.sort((a, b) => a.at - b.at)[0]?.type ?? "change";
}

/** Commits and pull requests, by what git and `gh` printed. */
import { PULL_REQUEST, readFields } from "../../core/facts.ts";
import type { Observation } from "../../core/memory.ts";
import { outputLines } from "./failure.ts";
import { type Finding, findSteps, isOutside, type Past, type Run, type Scene } from "./scene.ts";
import { makeFact } from "./wording.ts";

const MADE = /^\[(?:detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.+)/gm;
const LOGGED = /^([0-9a-f]{7,40}) (?:\(HEAD[^)]*\) )?(.{8,})/gm;

export function readCommits(run: Run): Observation[] {
  const { text, call, steps } = run;
  if (!steps.some(({ name, folder }) => /^git (?:commit|cherry-pick|revert)$/.test(name) && !isOutside(folder)))
    return [];
  const made = [...text.matchAll(MADE)];
  // A quiet commit shows only in a `git log` that follows it, as the line with the message that was given.
  const logged = [...text.matchAll(LOGGED)].filter(([, , message = ""]) => call.input.includes(message)).slice(0, 1);
  return (made.length > 0 ? made : logged).map(([, hash = "", message = ""]) =>
    makeFact("commit", { hash, message }, [run], { weight: 0.25 }),
  );
}

/** How many of the latest commits a run takes off the branch. */
export function countDropped(run: Run): number {
  const [{ options = [] } = {}] = findSteps(run, "git reset");
  const back = /^HEAD(?:\^|~(\d?))$/m.exec(options.join("\n"));
  const amends = findSteps(run, "git commit").filter((step) => step.options.includes("--amend")).length;
  return amends + (back ? Number(back[1] || 1) : 0);
}

export function findCommits({ runs }: Scene, past: Past): Finding[] {
  const made: Observation[] = [];
  let dropped = 0;
  for (const run of runs) {
    for (let count = countDropped(run); count > 0; count--) if (!made.pop()) dropped += 1;
    made.push(...readCommits(run));
  }
  const earlier = dropped > 0 ? past.facts("commit").filter(({ branch }) => branch === past.branch) : [];
  return [...made, { ended: earlier.slice(0, dropped), reason: "amended or reset" }];
}

/** Whether a run merges or closes a pull request, or shows that someone has. `isHere` is whether it is this branch's. */
function closes(run: Run, url: string, isHere: boolean): boolean {
  const number = url.slice(url.lastIndexOf("/") + 1);
  const isLogged = findSteps(run, "git log").length > 0 && run.text.includes(`(#${number})`);
  const acts = findSteps(run, "gh pr").some(({ options: [verb = "", ...rest] }) => {
    const named = rest.find((word) => /^\d+$|^https:/.test(word));
    const isOver = verb === "merge" || verb === "close" || (verb === "view" && /\b(?:MERGED|CLOSED)\b/.test(run.text));
    return isOver && (named ? named === number || named === url : isHere);
  });
  return isLogged || acts;
}

export function findPullRequests({ runs }: Scene, past: Past): Finding[] {
  const opened = runs.flatMap((run, index) => {
    const step = findSteps(run, "gh pr").find(({ options }) => options[0] === "create");
    const url = step && outputLines(run.text).findLast((line) => /^https:\/\/\S+\/\d+$/.test(line));
    if (!url || runs.slice(index).some((later) => closes(later, url, true))) return [];
    const label = step.options.find((_, at) => /^(?:--title|-t)$/.test(step.options[at - 1] ?? ""));
    const fields = { name: PULL_REQUEST, value: url, label: label || `from ${past.branch ?? "this branch"}` };
    return makeFact("value", fields, [run], { weight: 0.55, subject: `value:${url}` });
  });
  const mayClose = runs.some(({ steps }) => steps.some(({ name }) => name === "git log" || name === "gh pr"));
  const closed = (mayClose ? past.facts("value") : []).filter((fact) => {
    const { name, value = "" } = readFields(fact, "value");
    return name === PULL_REQUEST && runs.some((run) => closes(run, value, fact.branch === past.branch));
  });
  return [...opened, { ended: closed, reason: "merged or closed" }];
}

/** Commits and pull requests, by what git and its hosts' tools printed. */
import { fieldsOf, PULL_REQUEST } from "../../core/facts.ts";
import type { Findings, Observation } from "../../core/memory.ts";
import { outputLines } from "./failure.ts";
import { isOutside, type Past, type Run, type Scene } from "./scene.ts";
import type { Step } from "./steps.ts";
import { makeFact } from "./wording.ts";

const MADE = /^\[(?:detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.+)/;
const LOGGED = /^([0-9a-f]{7,40}) (?:\(HEAD[^)]*\) )?(.{8,})/;

/** The steps of that name, such as `git push`, that ran in this project with no sign of failure. */
export function findSteps({ failed, steps }: Run, name: string): Step[] {
  return failed ? [] : steps.filter((step) => step.name === name && !step.conditional && !isOutside(step.folder));
}

function readCommits({ id, text, call, steps }: Run): Observation[] {
  if (!steps.some(({ name, folder }) => /^git (?:commit|cherry-pick|revert)$/.test(name) && !isOutside(folder)))
    return [];
  const lines = outputLines(text);
  const made = lines.flatMap((line) => [MADE.exec(line)]).filter((match) => match !== null);
  // A quiet commit shows only in a `git log` that follows it, as the line with the message that was given.
  const logged = lines.map((line) => LOGGED.exec(line)).find((match) => match && call.input.includes(match[2] ?? ""));
  return (made.length > 0 || !logged ? made : [logged]).map(([, hash = "", message = ""]) =>
    makeFact("commit", { hash, message }, { evidence: [id], weight: 0.25, subject: `commit:${hash}` }),
  );
}

/** How many of the latest commits a run takes off the branch. */
export function countDropped(run: Run): number {
  const resets = findSteps(run, "git reset").flatMap(
    ({ options }) => /^HEAD(?:\^|~(\d*))$/m.exec(options.join("\n"))?.slice(1, 2) ?? [],
  );
  const amends = findSteps(run, "git commit").filter(({ options }) => options.includes("--amend"));
  return resets.reduce((sum, count) => sum + Number(count || 1), amends.length);
}

export function findCommits({ runs }: Scene, past: Past): Findings {
  const observations: Observation[] = [];
  let dropped = 0;
  for (const run of runs) {
    for (let count = Math.min(countDropped(run), 50); count > 0; count--) if (!observations.pop()) dropped += 1;
    observations.push(...readCommits(run));
  }
  const earlier = dropped > 0 ? past.facts("commit").filter(({ branch }) => branch === past.branch) : [];
  return { observations, ended: earlier.slice(0, dropped).map(({ id }) => ({ id, reason: "amended or reset" })) };
}

/** A pull request is open work until a session merges or closes it, or sees that someone has. */
export function findPullRequests({ runs }: Scene, past: Past): Findings {
  const closes = (run: Run, url = "", own = true): boolean => {
    const number = url.split("/").at(-1) ?? "";
    const acts = findSteps(run, "gh pr").some(
      ({ options: [verb = "", ...rest] }) =>
        (/^(?:merge|close)$/.test(verb) || (verb === "view" && /\b(?:MERGED|CLOSED)\b/.test(run.text))) &&
        (rest.includes(number) || rest.includes(url) || (own && !rest.some((word) => /^\d+$|^https:/.test(word)))),
    );
    return (
      acts ||
      (run.steps.some(({ name }) => name === "git log") &&
        new RegExp(`\\(#${Number(number)}\\)|pull request #${Number(number)}\\b`).test(run.text))
    );
  };
  const observations = runs.flatMap((run, index) => {
    const step = findSteps(run, "gh pr").find(({ options }) => options[0] === "create");
    const url = step && outputLines(run.text).findLast((line) => /^https:\/\/\S+\/\d+$/.test(line));
    if (!step || !url || runs.slice(index).some((later) => closes(later, url))) return [];
    const title = step.options.findIndex((option) => option === "--title" || option === "-t");
    const label = (title >= 0 && step.options[title + 1]) || `from ${past.branch ?? "this branch"}`;
    return makeFact(
      "value",
      { name: PULL_REQUEST, value: url, label },
      { evidence: [run.id], weight: 0.55, subject: `value:${url}` },
    );
  });
  const closed = (runs.length > 0 ? past.facts("value") : []).filter((fact) => {
    const { name, value } = fieldsOf(fact, "value");
    return name === PULL_REQUEST && runs.some((run) => closes(run, value, fact.branch === past.branch));
  });
  return { observations, ended: closed.map(({ id }) => ({ id, reason: "merged or closed" })) };
}

/** What git and `gh` did in a turn: commits, pull requests, and edits that were thrown away. */
import { posix } from "node:path";
import { type Fields, PULL_REQUEST } from "../../core/memory.ts";
import { splitOutput } from "./failure.ts";
import { type Change, findSteps, hasCommitted, isOutside, type Ledger, type Run, type Scene } from "./scene.ts";
import { hasOption } from "./steps.ts";

const COMMIT_LINE = /^\[(?:detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.+)/gm;
const LOG_LINE = /^([0-9a-f]{7,40}) (?:\(HEAD[^)]*\) )?(.{8,})/gm;
/** With these, a checkout or restore only makes a branch, unstages or settles a conflict. */
const FILE_KEEPING_FLAG = /^(?:-[bBpS]|--staged|--ours|--theirs)$/;

export function readCommits({ text, call, steps }: Run): Fields["commit"][] {
  if (!steps.some(({ name, folder }) => /^git (?:commit|cherry-pick|revert)$/.test(name) && !isOutside(folder)))
    return [];
  const made = [...text.matchAll(COMMIT_LINE)];
  // A quiet commit shows only in a `git log` that follows it, as the line with the message that was given.
  const logged = [...text.matchAll(LOG_LINE)].filter(([, , message = ""]) => call.input.includes(message)).slice(0, 1);
  return (made.length > 0 ? made : logged).map(([, hash = "", message = ""]) => ({ hash, message }));
}

/** How many of the latest commits a run takes off the branch, by a reset or an amend. */
export function countDropped(run: Run): number {
  const back = /^HEAD(?:(\^+)|~(\d{0,3}))$/m.exec(findSteps(run, "git reset")[0]?.options.join("\n") ?? "");
  const amends = findSteps(run, "git commit").filter(({ options }) => options.includes("--amend")).length;
  return amends + (back ? (back[1]?.length ?? Number(back[2] || 1)) : 0);
}

export function recordCommits({ runs }: Scene, ledger: Ledger): void {
  const made: { commit: Fields["commit"]; run: Run }[] = [];
  let droppedEarlier = 0;
  for (const run of runs) {
    for (let count = countDropped(run); count > 0; count--) if (!made.pop()) droppedEarlier += 1;
    made.push(...readCommits(run).map((commit) => ({ commit, run })));
  }
  for (const { commit, run } of made) ledger.add("commit", commit, [run], { weight: 0.25 });
  if (droppedEarlier > 0) ledger.end(ledger.factsOnBranch("commit").slice(0, droppedEarlier), "amended or reset");
}

/** Whether a run merges or closes a pull request, or shows that someone did. `gh` defaults to the current branch's. */
function closes(run: Run, url: string, isOfBranch: boolean): boolean {
  const number = posix.basename(url);
  if (findSteps(run, "git log").length > 0 && run.text.includes(`(#${number})`)) return true;
  return findSteps(run, "gh pr").some(({ options: [verb = "", ...rest] }) => {
    const named = rest.find((word) => /^\d+$|^https:/.test(word));
    const isOver = verb === "merge" || verb === "close" || (verb === "view" && /\b(?:MERGED|CLOSED)\b/.test(run.text));
    return isOver && (named ? named === number || named === url : isOfBranch);
  });
}

export function recordPullRequests({ runs }: Scene, ledger: Ledger): void {
  for (const run of runs.filter((each) => findSteps(each, "gh pr", "git log").length > 0)) {
    const open = ledger.facts("value").filter(({ fields }) => fields.name === PULL_REQUEST);
    const closed = open.filter(({ fields, branch }) => closes(run, fields.value ?? "", branch === ledger.branch));
    ledger.end(closed, "merged or closed");
    const options = findSteps(run, "gh pr").find((step) => step.options[0] === "create")?.options;
    const url = options && splitOutput(run.text).findLast((line) => /^https:\/\/\S+\/\d+$/.test(line));
    if (!url || runs.some((later) => later.at >= run.at && closes(later, url, true))) continue;
    const title = options.find((_, at) => /^(?:--title|-t)$/.test(options[at - 1] ?? ""));
    const fields = { name: PULL_REQUEST, value: url, label: title || `from ${ledger.branch ?? "this branch"}` };
    ledger.add("value", fields, [run], { weight: 0.55, subject: `value:${url}` });
  }
}

/** Whether a run throws away the uncommitted changes of a file. */
export function discards(run: Run, file: string): boolean {
  const contains = (path: string): boolean => `${file}/`.startsWith(`${path}/`.replace(/(?<=^|\/)\.?\//g, ""));
  const namesFile = (folder: string, paths: string[]): boolean =>
    paths.some((path) => contains(`${folder}/${path}`) || path.endsWith(`/${file}`));
  return findSteps(run, "git reset", "git stash", "git show", "git checkout", "git restore").some((step) => {
    if (step.name === "git reset") return step.options.includes("--hard");
    if (step.name === "git stash") return step.options[0] === "drop";
    if (step.name === "git show") return namesFile(step.folder, step.writes);
    const keepsFiles = hasOption(step, FILE_KEEPING_FLAG) && !hasOption(step, /^(?:-W|--worktree)$/);
    return !keepsFiles && namesFile(step.folder, step.options);
  });
}

export function deletes(run: Run, file: string): boolean {
  const steps = findSteps(run, "rm", "git rm").filter(({ options }) => !options.includes("--cached"));
  return steps.some(({ folder, options }) => options.some((path) => posix.join(folder, path) === file));
}

/** The changes that no later run threw away before they were committed. */
export function dropDiscarded(changes: Change[], runs: Run[]): Change[] {
  const relevant = runs.filter(({ call }) => /\b(?:git|rm)\b/.test(call.input));
  const settles = (run: Run, file: string): boolean => hasCommitted(run) || discards(run, file) || deletes(run, file);
  return changes.filter(({ at, file }) => {
    const next = relevant.find((run) => run.at > at && settles(run, file));
    return !next || hasCommitted(next);
  });
}

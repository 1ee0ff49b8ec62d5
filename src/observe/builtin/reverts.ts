/** Work that was taken back, as git commands and later edits show it, whatever anyone said. */
import { fieldsOf } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { countDropped } from "./commits.ts";
import { type Change, type Finding, findSteps, type Past, type Run, type Scene } from "./scene.ts";
import { makeFact } from "./wording.ts";

export const REVERTED = "reverted";

const MAX_DIGESTS = 16;
/** Shorter lines, such as a closing bracket, are everywhere. */
const DISTINCT_LINE_CHARS = 6;

type Side = "added" | "removed";

function digestSide(changes: Change[], side: Side): Set<string> {
  const lines = changes.flatMap((change) => change[side].filter(({ length }) => length >= DISTINCT_LINE_CHARS));
  return new Set(lines.map((line) => Bun.hash.crc32(line).toString(36)));
}

/** Digests of some lines that edits added or removed for good, by which a later edit is seen to undo them. */
export function digestLines(changes: Change[], side: Side, limit: number = MAX_DIGESTS): string[] {
  const opposite = digestSide(changes, side === "added" ? "removed" : "added");
  return [...digestSide(changes, side).difference(opposite)].slice(0, limit);
}

/** The share of the lines that an earlier turn wrote in `files` which these changes took out. */
export function shareRemoved(lines: string[] = [], files: string[], changes: Change[]): number {
  const own = changes.filter(({ file }) => files.includes(file));
  if (lines.length === 0 || own.length === 0) return 0;
  const [removed, added] = [digestSide(own, "removed"), digestSide(own, "added")];
  const isReplaced = files.every((file) => own.some((change) => change.file === file && change.whole));
  return lines.filter((line) => (isReplaced || removed.has(line)) && !added.has(line)).length / lines.length;
}

const resetsHard = (run: Run): boolean => findSteps(run, "git reset").some(({ options }) => options.includes("--hard"));
const commits = (run: Run): boolean => findSteps(run, "git commit").length > 0;

/** Whether a run throws away the uncommitted changes of a file. */
function discards(run: Run, file: string): boolean {
  const holds = (path: string): boolean => `${file}/`.startsWith(`${path}/`.replace(/(?<=^|\/)\.?\//g, ""));
  const restores = [...findSteps(run, "git checkout"), ...findSteps(run, "git restore")].some(
    ({ options, folder }) =>
      !options.some((option) => /^(?:-[bBpS]|--staged|--ours|--theirs)$/.test(option)) &&
      options.some((path) => holds(`${folder}/${path}`) || path.endsWith(`/${file}`)),
  );
  return restores || resetsHard(run) || findSteps(run, "git stash").some(({ options }) => options[0] === "drop");
}

/** The changes that no later run threw away before they were committed. */
export function keepStanding(changes: Change[], runs: Run[]): Change[] {
  const byGit = runs.filter(({ call }) => call.input.includes("git"));
  return changes.filter(({ at, file }) => {
    const next = byGit.find((run) => run.at > at && (commits(run) || discards(run, file)));
    return !next || commits(next);
  });
}

/** The outcomes that a run takes back: uncommitted ones that it discards, and those of a commit that it reverts. */
function findRevertedByGit(run: Run, outcomes: Memory[], past: Past): Memory[] {
  const made = past.facts("commit").filter(({ branch }) => branch === past.branch);
  const reverted = findSteps(run, "git revert").flatMap(({ options }) => options.map((name) => name.slice(0, 7)));
  const isTakenBack = (commit: Memory, index: number): boolean =>
    reverted.includes(fieldsOf(commit, "commit").hash?.slice(0, 7) ?? "") ||
    index < (reverted.includes("HEAD") ? 1 : resetsHard(run) ? countDropped(run) : 0);
  return outcomes.filter(({ time, sessionId, files }, index) => {
    const commit = made.findLast((each) => each.time >= time);
    if (commit) return isTakenBack(commit, made.indexOf(commit));
    // Older work of another session may have been committed where no agent saw it.
    const isUncommitted = sessionId === past.sessionId || index === 0;
    return isUncommitted && 2 * files.filter((file) => discards(run, file)).length >= files.length;
  });
}

/** Lines that are only reworded are work going on. A revert brings back the old ones, or writes none. */
function isInverted(outcome: Memory, changes: Change[]): boolean {
  const { added, removed = [] } = fieldsOf(outcome, "outcome");
  if (shareRemoved(added, outcome.files, changes) < 1) return false;
  const written = digestSide(changes, "added");
  return removed.length > 0 ? removed.every((line) => written.has(line)) : written.size === 0;
}

/** `request` is the start of the turn's prompt. */
export function findReverts({ runs, changes, prompt }: Scene, past: Past, request: string): Finding[] {
  const undoing = runs.filter(({ steps }) => steps.some(({ name }) => /^git (?:checkout|res|revert|stash)/.test(name)));
  if (changes.length + undoing.length === 0) return [];
  const outcomes = past.facts("outcome").filter(({ branch, files }) => branch === past.branch && files.length > 0);
  const committedAt = runs.find(commits)?.at ?? Infinity;
  const byGit = undoing.flatMap((run) => (run.at < committedAt ? findRevertedByGit(run, outcomes, past) : []));
  const undone = outcomes.filter((outcome) => byGit.includes(outcome) || isInverted(outcome, changes));
  const [latest, first] = [undone[0], undone.at(-1)];
  // Only right after the work is the prompt known to be the reason for undoing it.
  if (!prompt || !first || latest !== outcomes[0]) return [{ ended: undone, reason: REVERTED }];
  const decision = past.facts("decision").find(({ turnId, files }) => turnId === first.turnId && files.length > 0);
  const fields = { tried: (decision && fieldsOf(decision, "decision").choice) || first.title, reason: request };
  const deadEnd = makeFact("dead-end", fields, [prompt], { files: first.files, weight: 0.66, provenance: "agent" });
  return [deadEnd, { ended: undone, reason: REVERTED }];
}

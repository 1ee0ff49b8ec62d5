/** Work that was taken back, as git commands and later edits show it, whatever anyone said. */

import { posix } from "node:path";
import { type Fields, readFields } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { countDropped } from "./commits.ts";
import { type Change, type Finding, findSteps, type Past, type Run, type Scene } from "./scene.ts";
import { makeFact } from "./wording.ts";

export const REVERTED = "reverted";

const MAX_DIGESTS = 24;
/** Shorter lines, such as a closing bracket, are everywhere. */
const DISTINCT_LINE_CHARS = 6;

const TRIED_CHARS = 160;
const LEAST_TRIED_CHARS = 12;
const LEADING_WORDS = 6;
const RECENT_TURNS = 3;

const listOutcomes = (past: Past): Memory[] =>
  past.facts("outcome").filter(({ branch, files }) => branch === past.branch && files.length > 0);

const findDecision = (past: Past, madeIn: number | null): Memory | undefined =>
  past.facts("decision").find(({ turnId, files, weight }) => turnId === madeIn && files[0] && weight >= 0.3);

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
  const names = (folder: string, paths: string[]): boolean =>
    paths.some((path) => holds(`${folder}/${path}`) || path.endsWith(`/${file}`));
  const keepsFiles = (options: string[]): boolean =>
    options.some((option) => /^(?:-[bBpS]|--staged|--ours|--theirs)$/.test(option)) &&
    !options.some((option) => /^(?:-W|--worktree)$/.test(option));
  const restores = [...findSteps(run, "git checkout"), ...findSteps(run, "git restore")].some(
    ({ options, folder }) => !keepsFiles(options) && names(folder, options),
  );
  const overwrites = findSteps(run, "git show").some(({ folder, writes }) => names(folder, writes));
  const dropsStash = findSteps(run, "git stash").some(({ options }) => options[0] === "drop");
  return restores || overwrites || dropsStash || resetsHard(run);
}

function deletes(run: Run, file: string): boolean {
  const steps = [...findSteps(run, "rm"), ...findSteps(run, "git rm")];
  return steps.some(
    ({ folder, options }) => !options.includes("--cached") && options.some((path) => posix.join(folder, path) === file),
  );
}

/** The changes that no later run threw away before they were committed. */
export function dropDiscarded(changes: Change[], runs: Run[]): Change[] {
  const undoing = runs.filter(({ call }) => /\b(?:git|rm)\b/.test(call.input));
  return changes.filter(({ at, file }) => {
    const next = undoing.find((run) => run.at > at && (commits(run) || discards(run, file) || deletes(run, file)));
    return !next || commits(next);
  });
}

/** The outcomes that a run takes back: uncommitted ones that it discards, and those of a commit that it reverts. */
function findRevertedByGit(run: Run, outcomes: Memory[], past: Past): Memory[] {
  const made = past.facts("commit").filter(({ branch }) => branch === past.branch);
  const reverted = findSteps(run, "git revert").flatMap(({ options }) => options.map((name) => name.slice(0, 7)));
  const isTakenBack = (commit: Memory, index: number): boolean =>
    reverted.includes(readFields(commit, "commit").hash?.slice(0, 7) ?? "") ||
    index < (reverted.includes("HEAD") ? 1 : resetsHard(run) ? countDropped(run) : 0);
  return outcomes.filter(({ time, sessionId, turnId, files }, index) => {
    const commit = made.findLast((each) => each.time >= time);
    if (commit) return isTakenBack(commit, made.indexOf(commit));
    // Older work of another session may have been committed where no agent saw it.
    const isUncommitted = sessionId === past.sessionId || index === 0;
    // Most files that are deleted so soon were scratch files, about which nobody states a choice.
    const isDeleted =
      index === 0 && files.every((file) => deletes(run, file)) && findDecision(past, turnId) !== undefined;
    return isDeleted || (isUncommitted && 2 * files.filter((file) => discards(run, file)).length >= files.length);
  });
}

/** Lines that are only reworded are work going on. A revert brings back the old ones, or writes none. */
function isInverted({ added, removed = [] }: Partial<Fields["outcome"]>, files: string[], changes: Change[]): boolean {
  if (shareRemoved(added, files, changes) < 1) return false;
  const written = digestSide(changes, "added");
  return removed.length > 0 ? removed.every((line) => written.has(line)) : written.size === 0;
}

/** An edit that does nothing but put back some of the lines that one of the session's last turns replaced. */
function findRestoringEdit({ changes }: Scene, past: Past): Change | undefined {
  const recent = changes.length > 0 ? listOutcomes(past).slice(0, RECENT_TURNS) : [];
  const isWithin = (lines: Set<string>, all?: string[]): boolean => lines.size > 0 && lines.isSubsetOf(new Set(all));
  return changes.find((edit) =>
    recent.some((outcome) => {
      const { added, removed } = readFields(outcome, "outcome");
      const isOwn = outcome.sessionId === past.sessionId && outcome.files.includes(edit.file);
      return isOwn && isWithin(digestSide([edit], "removed"), added) && isWithin(digestSide([edit], "added"), removed);
    }),
  );
}

/** What an edit took out, from shortly before where a long line starts to differ. */
function quoteRemoved({ removed, added }: Change): string {
  const [was, now] = [removed.join(" ").split(" "), added.join(" ").split(" ")];
  const start = was.findIndex((word, index) => word !== now[index]) - LEADING_WORDS;
  return clip(start > 0 ? `…${was.slice(start).join(" ")}` : was.join(" "), TRIED_CHARS);
}

function findUndoneOutcomes({ runs, changes }: Scene, past: Past): Memory[] {
  const committedAt = runs.find(commits)?.at ?? Infinity;
  const undoing = runs.filter(
    ({ at, call }) => at < committedAt && /\b(?:checkout|res[et]|revert|stash|show\b.*>|rm\b)/.test(call.input),
  );
  const outcomes = changes.length + undoing.length > 0 ? listOutcomes(past) : [];
  const byGit = undoing.flatMap((run) => findRevertedByGit(run, outcomes, past));
  return outcomes.filter(
    (each) => byGit.includes(each) || isInverted(readFields(each, "outcome"), each.files, changes),
  );
}

/** `request` is what the user said. Only right after the work is it known to be the reason for undoing it. */
export function findReverts(scene: Scene, past: Past, request: string): Finding[] {
  const undone = findUndoneOutcomes(scene, past);
  const written = digestSide(scene.changes, "added");
  const isBack = (deadEnd: Memory): boolean =>
    readFields(deadEnd, "dead-end").added?.some((line) => written.has(line)) ?? false;
  const endings = [
    { ended: undone, reason: REVERTED },
    { ended: written.size > 0 ? past.facts("dead-end").filter(isBack) : [], reason: "it was taken up again" },
  ];
  const first = undone[0] && undone[0] === listOutcomes(past)[0] ? undone.at(-1) : undefined;
  const edit = findRestoringEdit(scene, past);
  const decision = first && findDecision(past, first.turnId);
  const code = edit && edit.removed.join().length >= LEAST_TRIED_CHARS ? quoteRemoved(edit) : undefined;
  const tried = (decision && readFields(decision, "decision").choice) || first?.title || code;
  if (!scene.prompt || !tried) return endings;
  const added = (first ? readFields(first, "outcome").added : edit && digestLines([edit], "removed"))?.slice(0, 1);
  // A scrap of code or of a report says what was tried only to someone who reads that file, or beside the user's order to undo it.
  const weight =
    decision || (first && !tried.endsWith("…")) || /\b(?:undo|revert|restore|back|scrap)\b/i.test(request)
      ? 0.66
      : 0.28;
  const rest = { files: first?.files ?? [edit?.file ?? ""], weight, provenance: "agent" as const };
  return [makeFact("dead-end", { tried, reason: request, added }, [scene.prompt], rest), ...endings];
}

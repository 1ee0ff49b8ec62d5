/** Whether the work on a branch has reached a checkout or the trunk, from git's files and what a drain found out. */
import { type Refs, refsOf } from "../code/refs.ts";
import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import type { Db } from "../store/database.ts";
import { type Merge, readMerges } from "./merges.ts";

/** The refs that a branch counts as merged in: what is checked out, and the trunk here or at `origin`. */
export function listMergeTargets(place: Place, refs: Refs): string[] {
  const local = new Set([...(place.branch ? [place.branch] : []), ...refs.trunks]);
  return [
    ...[...local].map((name) => `refs/heads/${name}`),
    ...refs.trunks.map((name) => `refs/remotes/origin/${name}`),
  ];
}

/** Where a branch is, or was before it was deleted. */
export function findLastTip(branch: string, refs: Refs, merges: Merge[]): string | undefined {
  return refs.findTip(branch) ?? refs.leftAt(branch) ?? merges[0]?.tip;
}

/** The time up to which a branch's work is merged. A branch that has left no trace here is not held against a memory. */
function mergedUntil(place: Place, refs: Refs, branch: string, merges: Merge[]): number {
  if (refs.trunks.includes(branch)) return Infinity;
  const targets = listMergeTargets(place, refs);
  const known = Math.max(0, ...merges.filter(({ target }) => targets.includes(target)).map((m) => m.mergedUntil));
  const tip = findLastTip(branch, refs, merges);
  if (!tip) return Infinity;
  if (refs.isUnused(branch)) return known;
  if (merges.some((merge) => merge.merged && merge.tip === tip && targets.includes(merge.target))) return Infinity;
  const moves = place.branch ? refs.readReflog(place.branch) : [];
  if (moves.some(({ to }) => to === tip)) return Infinity;
  const merge = moves.findLast(({ message }) => message.startsWith(`merge ${branch}:`));
  // The reflog counts whole seconds.
  return Math.max(known, merge ? merge.time + 1000 : 0);
}

export function makeUnmergedTest(db: Db, place: Place): (memory: Memory) => boolean {
  const refs = refsOf(place.gitDir ?? "");
  const times = new Map<string, number>();
  return ({ branch, projectId, time }) =>
    branch !== null &&
    time > times.getOrInsertComputed(branch, () => mergedUntil(place, refs, branch, readMerges(db, projectId, branch)));
}

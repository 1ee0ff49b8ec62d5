/** Whether the work on a branch has reached a checkout or the trunk, from git's files and what a drain found out. */
import type { Refs } from "../code/refs.ts";
import type { Place } from "../core/place.ts";
import type { Db } from "../store/database.ts";

/** Whether a branch was merged into `target` when their commits were `tip` and `head`. */
interface Merge extends Record<"target" | "tip" | "head", string> {
  merged: number;
  /** What was done on the branch up to this time has reached the target. */
  mergedUntil: number;
}

export function readMerges(db: Db, projectId: number, branch: string): Merge[] {
  const sql =
    "SELECT target, tip, head, merged, merged_until AS mergedUntil FROM merges WHERE project_id = ? AND branch = ?";
  return db.query<Merge, [number, string]>(sql).all(projectId, branch);
}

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
export function findMergedUntil(db: Db, projectId: number, place: Place, refs: Refs, branch: string): number {
  if (refs.trunks.includes(branch)) return Infinity;
  const [targets, merges] = [listMergeTargets(place, refs), readMerges(db, projectId, branch)];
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

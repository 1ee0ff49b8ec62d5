/** What is known of whether one branch has been merged into another. */
import type { Db } from "../store/database.ts";

export interface Merge {
  branch: string;
  target: string;
  /** The commits of the two when they were last compared, and the outcome. */
  tip: string;
  head: string;
  merged: number;
  /** What was done on the branch up to this time has reached the target. */
  mergedUntil: number;
}

export function readMerges(db: Db, projectId: number, branch: string): Merge[] {
  const sql = `SELECT branch, target, tip, head, merged, merged_until AS mergedUntil FROM merges
    WHERE project_id = ? AND branch = ?`;
  return db.query<Merge, [number, string]>(sql).all(projectId, branch);
}

export function saveMerge(db: Db, projectId: number, merge: Merge): void {
  const { branch, target, tip, head, merged, mergedUntil } = merge;
  const sql = "INSERT OR REPLACE INTO merges VALUES (?, ?, ?, ?, ?, ?, ?)";
  db.query(sql).run(projectId, branch, target, tip, head, merged, mergedUntil);
}

export interface BranchUse {
  branch: string;
  time: number;
}

/** The branches that a project's memories were most recently made on, each with the time of its latest. */
export function recentBranches(db: Db, projectId: number, limit: number): BranchUse[] {
  const sql = `SELECT branch, max(last_at) AS time FROM turns WHERE project_id = ? AND branch IS NOT NULL
    GROUP BY branch ORDER BY time DESC LIMIT ?`;
  return db.query<BranchUse, [number, number]>(sql).all(projectId, limit);
}

/** Asks git which branches are merged, and stores the answers for `branches.ts`. Not for hooks. */
import { readGit } from "../code/git.ts";
import { readRefs } from "../code/refs.ts";
import type { Place } from "../core/place.ts";
import type { Db } from "../store/database.ts";
import { findLastTip, listMergeTargets, readMerges } from "./branches.ts";

const SEARCHED_COMMITS = 500;
const MAX_PATHS = 200;
/** Review and conflicts change a few lines on the way. */
const LANDED_SHARE = 0.9;
const RECENT_BRANCHES = `SELECT branch, max(last_at) AS time FROM turns WHERE project_id = ? AND branch IS NOT NULL
  GROUP BY branch ORDER BY time DESC LIMIT 50`;
const SAVE = "INSERT OR REPLACE INTO merges VALUES (?, ?, ?, ?, ?, ?, ?)";

type Use = { branch: string; time: number };

/** The added and removed lines of patches, each with its file. A binary file counts as one line. */
function listChanges(patch: string): Set<string> {
  const changes = new Set<string>();
  for (const section of patch.split(/^diff --git /m).slice(1)) {
    const [file, ...lines] = section.split("\n");
    const body = lines.findIndex((line) => line.startsWith("@@"));
    if (body < 0) changes.add(`${file}`);
    for (const line of body < 0 ? [] : lines.slice(body)) {
      if (/^[-+].*\S/.test(line)) changes.add(`${file}${line.replace(/\s+/g, "")}`);
    }
  }
  return changes;
}

/** A squash or a rebase leaves no ancestry, so the lines that the branch changed are looked for. Undefined is unknown. */
function isMerged(root: string, tip: string, head: string): boolean | undefined {
  const base = readGit(root, ["merge-base", tip, head])?.trim();
  if (!base) return undefined;
  if (base === tip || base === head) return base === tip;
  const diff = ["diff-tree", "-r", "--no-renames"];
  const paths = readGit(root, [...diff, "--name-only", "-z", base, tip])
    ?.split("\0")
    .filter(Boolean)
    .slice(0, MAX_PATHS);
  if (!paths) return undefined;
  const commits = readGit(root, ["rev-list", "--no-merges", `${base}..${head}`, "--", ...paths]);
  if (!commits || paths.length === 0) return commits === undefined ? undefined : false;
  const earliest = commits.split("\n").slice(-SEARCHED_COMMITS).join("\n");
  const own = readGit(root, [...diff, "-U0", base, tip, "--", ...paths]);
  const theirs = readGit(root, [...diff, "-U0", "--stdin", "--", ...paths], earliest);
  if (own === undefined || theirs === undefined) return undefined;
  const changes = listChanges(own);
  return changes.intersection(listChanges(theirs)).size >= changes.size * LANDED_SHARE;
}

/** `uses` has the time of the latest work on each branch. By default they are the project's latest branches. */
export function checkBranches(db: Db, place: Place, projectId: number, uses?: Use[]): void {
  if (!place.gitDir) return;
  const refs = readRefs(place.gitDir);
  const targets = listMergeTargets(place, refs);
  const answers = new Map<string, boolean | undefined>();
  for (const { branch, time } of uses ?? db.query<Use, [number]>(RECENT_BRANCHES).all(projectId)) {
    if (refs.trunks.includes(branch)) continue;
    const merges = readMerges(db, projectId, branch);
    const tip = findLastTip(branch, refs, merges);
    if (!tip || merges.some((merge) => targets.includes(merge.target) && merge.mergedUntil >= time)) continue;
    for (const target of targets.filter((ref) => ref !== `refs/heads/${branch}`)) {
      const [head, old] = [refs.findCommit(target), merges.find((merge) => merge.target === target)];
      if (!head || (old?.tip === tip && old.head === head && refs.findTip(branch))) continue;
      const found =
        !refs.isUnused(branch) && answers.getOrInsertComputed(tip + head, () => isMerged(place.root, tip, head));
      // When git cannot say, a deleted branch gets the benefit of the doubt.
      const merged = found ?? !refs.findTip(branch);
      const mergedUntil = merged ? Date.now() : (old?.mergedUntil ?? 0);
      db.query(SAVE).run(projectId, branch, target, tip, head, Number(merged), mergedUntil);
    }
  }
}

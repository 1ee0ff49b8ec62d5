/** Whether a branch's work has been merged. `checkBranches` asks git and stores the answers for hooks to read. */
import { readGit } from "../code/git.ts";
import { findCommit, type Refs, readBranch, readReflog, readRefs } from "../code/refs.ts";
import type { Place } from "../core/place.ts";
import { type Db, run, selectRows } from "../store/database.ts";

const SEARCHED_COMMITS = 500;
const MAX_PATHS = 200;
/** The share of a branch's changed lines that must have arrived. Review and conflicts change a few on the way. */
const MERGED_SHARE = 0.9;

const MERGES = "SELECT *, merged_until AS mergedUntil FROM merges WHERE project_id = ? AND branch = ?";
const RECENT_BRANCHES = `SELECT branch, max(last_at) AS time FROM turns WHERE project_id = ? AND branch IS NOT NULL
  GROUP BY branch ORDER BY time DESC LIMIT 50`;

/** Whether a branch at `tip` was `merged` into `target` at `head`. `target` has its work up to time `mergedUntil`. */
type Merge = Record<"target" | "tip" | "head", string> & Record<"merged" | "mergedUntil", number>;

type LatestWork = { branch: string; time: number };

/** The refs into which a merge counts: the branch that is checked out, and the trunk, local or at `origin`. */
function listMergeTargets({ branch }: Place, { trunks }: Refs): string[] {
  const local = [...new Set(branch ? [branch, ...trunks] : trunks)].map((name) => `refs/heads/${name}`);
  return [...local, ...trunks.map((name) => `refs/remotes/origin/${name}`)];
}

/** The time up to which a branch's work is merged. A branch that this repository knows nothing of counts as merged. */
export function findMergedUntil(db: Db, projectId: number, place: Place, refs: Refs, branch: string): number {
  if (refs.trunks.includes(branch)) return Infinity;
  const stored = selectRows<Merge>(db, MERGES, projectId, branch);
  const { tip = stored[0]?.tip, empty } = readBranch(refs, branch);
  if (!tip) return Infinity;
  const merges = stored.filter(({ target }) => listMergeTargets(place, refs).includes(target));
  const known = Math.max(0, ...merges.map(({ mergedUntil }) => mergedUntil));
  if (empty) return known;
  if (merges.some((merge) => merge.merged && merge.tip === tip)) return Infinity;
  const reflog = place.branch ? readReflog(refs, place.branch) : [];
  if (reflog.some(({ commit }) => commit === tip)) return Infinity;
  const merge = reflog.findLast(({ message }) => message.startsWith(`merge ${branch}:`));
  // The reflog counts whole seconds.
  return Math.max(known, merge ? merge.time + 1000 : 0);
}

/** The added and removed lines of patches, each prefixed with its file's name. A binary file counts as one line. */
function listChangedLines(patch: string): string[] {
  const [, ...sections] = patch.split(/^diff --git /m);
  return sections.flatMap((section) => {
    const [file = "", ...lines] = section.split("\n");
    const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
    if (firstHunk < 0) return file;
    return lines.slice(firstHunk).flatMap((line) => (/^[-+].*\S/.test(line) ? file + line.replace(/\s+/g, "") : []));
  });
}

/** A squash or a rebase leaves no ancestry, so this looks for the branch's changed lines. Undefined when git fails. */
function isMerged(root: string, tip: string, head: string): boolean | undefined {
  const base = readGit(root, ["merge-base", tip, head])?.trim();
  if (!base) return undefined;
  if (base === tip || base === head) return base === tip;
  const diff = ["diff-tree", "-r", "--no-renames"];
  const names = readGit(root, [...diff, "--name-only", "-z", base, tip]);
  if (names === undefined) return undefined;
  const paths = names.split("\0").filter(Boolean).slice(0, MAX_PATHS);
  const commits = readGit(root, ["rev-list", "--no-merges", `${base}..${head}`, "--", ...paths]);
  if (!commits || paths.length === 0) return commits === undefined ? undefined : false;
  const earliest = commits.split("\n").slice(-SEARCHED_COMMITS).join("\n");
  const branchPatch = readGit(root, [...diff, "-U0", base, tip, "--", ...paths]);
  const targetPatch = readGit(root, [...diff, "-U0", "--stdin", "--", ...paths], earliest);
  if (branchPatch === undefined || targetPatch === undefined) return undefined;
  const changed = new Set(listChangedLines(branchPatch));
  return changed.intersection(new Set(listChangedLines(targetPatch))).size >= changed.size * MERGED_SHARE;
}

/** Checks the given branches, or else the project's most recent ones. It runs git, so it is not for hooks. */
export function checkBranches(db: Db, place: Place, projectId: number, work?: LatestWork[]): void {
  if (!place.gitDir) return;
  const refs = readRefs(place.gitDir);
  const targets = listMergeTargets(place, refs);
  const answers = new Map<string, boolean | undefined>();
  for (const { branch, time } of work ?? selectRows<LatestWork>(db, RECENT_BRANCHES, projectId)) {
    if (refs.trunks.includes(branch)) continue;
    const merges = selectRows<Merge>(db, MERGES, projectId, branch);
    const { tip = merges[0]?.tip, deleted, empty } = readBranch(refs, branch);
    if (!tip || merges.some((merge) => targets.includes(merge.target) && merge.mergedUntil >= time)) continue;
    for (const target of targets.filter((ref) => ref !== `refs/heads/${branch}`)) {
      const [head, old] = [findCommit(refs, target), merges.find((merge) => merge.target === target)];
      if (!head || (old?.tip === tip && old.head === head && !deleted)) continue;
      const answer = !empty && answers.getOrInsertComputed(tip + head, () => isMerged(place.root, tip, head));
      // When git cannot say, a deleted branch counts as merged.
      const merged = answer ?? deleted;
      const row = [projectId, branch, target, tip, head, merged, merged ? Date.now() : (old?.mergedUntil ?? 0)];
      run(db, "INSERT OR REPLACE INTO merges VALUES (?, ?, ?, ?, ?, ?, ?)", ...row);
    }
  }
}

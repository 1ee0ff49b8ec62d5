/** The slow half of freshness, which parses files and runs git. It stores its answers for `freshness.ts`. Not for hooks. */
import { isMerged } from "../code/merged.ts";
import { hashOf } from "../code/probe.ts";
import { refsOf } from "../code/refs.ts";
import { stampOf, tryReadSource } from "../code/source.ts";
import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import { findProject } from "../projects/projects.ts";
import { type Db, isStoreFailure, write } from "../store/database.ts";
import { lastTipOf, targetsOf } from "./branches.ts";
import { type Citation, citationsOfProject, saveVerdict, type Verdict } from "./citations.ts";
import { citationsOf } from "./cited.ts";
import { ofPlace } from "./freshness.ts";
import { type BranchUse, mergesOf, recentBranches, saveMerge } from "./merges.ts";

const RECENT_BRANCHES = 50;

async function verdictsOn(root: string, path: string, citations: Citation[]): Promise<[Citation, Verdict][]> {
  const stamp = stampOf(root, path);
  const due = citations.filter((citation) => !stamp || citation.stamp !== stamp);
  const raw = stamp !== undefined && due.length > 0 ? tryReadSource(root, path)?.text : undefined;
  if (stamp === undefined || raw === undefined) return [];
  const checkedHash = hashOf(raw);
  let judge: ((citation: Citation) => Promise<Verdict["freshness"]>) | undefined;
  const freshnessOf = async (citation: Citation): Promise<Verdict["freshness"]> => {
    if (checkedHash === citation.fileHash) return "current";
    if (checkedHash === citation.checkedHash) return citation.freshness;
    // A tag that is only mentioned hides the rest of the file, whose symbols would seem gone.
    judge ??= (await import("../code/fingerprint.ts")).judgeAgainst(path, hasPrivateSpan(raw) ? raw : scrub(raw));
    return judge(citation);
  };
  const verdicts: [Citation, Verdict][] = [];
  for (const citation of due) verdicts.push([citation, { stamp, checkedHash, freshness: await freshnessOf(citation) }]);
  return verdicts;
}

async function checkCitations(db: Db, root: string, citations: Citation[]): Promise<void> {
  for (const [path, own] of Map.groupBy(citations, (citation) => citation.path)) {
    const verdicts = await verdictsOn(root, path, own);
    const news = verdicts.filter(([old, now]) => old.stamp !== now.stamp || old.checkedHash !== now.checkedHash);
    if (news.length === 0) continue;
    write(db, () => {
      for (const [{ id }, verdict] of news) saveVerdict(db, id, root, verdict);
    });
  }
}

function checkBranches(db: Db, place: Place, projectId: number, uses: BranchUse[]): void {
  const { gitDir } = place;
  if (!gitDir) return;
  const refs = refsOf(gitDir);
  const targets = targetsOf(place, refs);
  const answers = new Map<string, boolean | undefined>();
  for (const { branch, time } of uses.filter((use) => !refs.trunks.includes(use.branch))) {
    const merges = mergesOf(db, projectId, branch);
    const tip = lastTipOf(branch, refs, merges);
    if (!tip || merges.some((merge) => targets.includes(merge.target) && merge.mergedUntil >= time)) continue;
    for (const target of targets.filter((ref) => ref !== `refs/heads/${branch}`)) {
      const [head, old] = [refs.commitOf(target), merges.find((merge) => merge.target === target)];
      if (!head || (old?.tip === tip && old.head === head && refs.tipOf(branch))) continue;
      const found =
        !refs.isUnused(branch) && answers.getOrInsertComputed(tip + head, () => isMerged(gitDir, tip, head));
      // When git cannot say, a deleted branch gets the benefit of the doubt.
      const merged = found ?? !refs.tipOf(branch);
      const mergedUntil = merged ? Date.now() : (old?.mergedUntil ?? 0);
      saveMerge(db, projectId, { branch, target, tip, head, merged: Number(merged), mergedUntil });
    }
  }
}

/** Checks everything that the project at `place` cites. */
export async function refreshProject(db: Db, place: Place): Promise<void> {
  const project = findProject(db, place);
  if (!project) return;
  await checkCitations(db, place.root, citationsOfProject(db, place.root, project.id));
  checkBranches(db, place, project.id, recentBranches(db, project.id, RECENT_BRANCHES));
}

/** Makes `freshnessOf` and `branchNoteOf` exact for these memories. A store that cannot be written keeps its old answers. */
export async function refreshMemories(db: Db, place: Place, all: Memory[]): Promise<void> {
  const memories = ofPlace(db, place, all);
  const latest = new Map(memories.toSorted((a, b) => a.time - b.time).map(({ branch, time }) => [branch, time]));
  const uses = [...latest].flatMap(([branch, time]) => (branch && branch !== place.branch ? { branch, time } : []));
  try {
    await checkCitations(db, place.root, [...new Set([...citationsOf(db, place.root, memories).values()].flat())]);
    if (memories[0] && uses.length > 0) checkBranches(db, place, memories[0].projectId, uses);
  } catch (error) {
    if (!isStoreFailure(error)) throw error;
  }
}

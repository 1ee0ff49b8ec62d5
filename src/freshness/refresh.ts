/** The slow half of freshness, which parses files and runs git. It stores its answers for `freshness.ts`. Not for hooks. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readGit } from "../code/git.ts";
import { findLanguage } from "../code/languages.ts";
import { hashText, matchesProbe, stripLayout } from "../code/probe.ts";
import { changedAt, stampFile, tryReadSource } from "../code/source.ts";
import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import { findProject } from "../projects/projects.ts";
import { type Db, isStoreFailure, write } from "../store/database.ts";
import {
  type Citation,
  findCitations,
  lastCitedPaths,
  readProjectCitations,
  saveVerdict,
  type Verdict,
} from "./citations.ts";
import { followRenames } from "./follow.ts";
import { keepProjectAt } from "./freshness.ts";
import { checkBranches } from "./merges.ts";
import { laterNames, saveRename } from "./renames.ts";

/** Stored for a file that is not there, so that its symbols are looked for only once. */
const MISSING: Verdict = { stamp: "missing", checkedHash: "", freshness: "gone" };
/** A symbol that left its file is looked for in this many of the files that changed last. */
const MOVE_TARGETS = 60;
const MOVE_COMMITS = 20;

type Judge = (citation: Citation) => Promise<Verdict | undefined>;

/** Judges citations against one file, which is read and parsed at most once. No verdict means that it cannot be read. */
function judgeFile(root: string, path: string): Judge {
  const stamp = stampFile(root, path);
  let raw: string | undefined;
  let checkedHash: string | undefined;
  let judge: ((citation: Citation) => Promise<Verdict["freshness"]>) | undefined;
  return async (citation) => {
    if (stamp && stamp === citation.stamp) return citation as Verdict;
    raw ??= stamp === undefined ? undefined : tryReadSource(root, path)?.text;
    if (stamp === undefined || raw === undefined) return undefined;
    checkedHash ??= hashText(raw);
    if (checkedHash === citation.fileHash) return { stamp, checkedHash, freshness: "current" };
    if (checkedHash === citation.checkedHash) return { stamp, checkedHash, freshness: citation.freshness };
    // A tag that is only mentioned hides the rest of the file, whose symbols would seem gone.
    judge ??= (await import("../code/fingerprint.ts")).judgeAgainst(path, hasPrivateSpan(raw) ? raw : scrub(raw));
    return { stamp, checkedHash, freshness: await judge(citation) };
  };
}

/** The files that changed last, in the work tree, in agents' edits and in commits, with their text less its layout. */
function readChangedFiles(db: Db, root: string, projectId: number): { path: string; text: string }[] {
  const commits = readGit(root, ["rev-list", `-${MOVE_COMMITS}`, "HEAD"]);
  const changed = [
    readGit(root, ["ls-files", "-z", "--others", "--exclude-standard"]),
    readGit(root, ["diff-index", "--cached", "--name-only", "-z", "HEAD"]),
    readGit(root, ["diff-tree", "--stdin", "--no-commit-id", "-r", "--name-only", "-z"], commits),
  ].flatMap((names) => names?.split("\0").slice(0, 4 * MOVE_TARGETS) ?? []);
  return [...new Set([...lastCitedPaths(db, projectId, MOVE_TARGETS), ...changed])]
    .filter((path) => findLanguage(path) && existsSync(join(root, path)))
    .sort((a, b) => changedAt(root, b) - changedAt(root, a))
    .slice(0, MOVE_TARGETS)
    .map((path) => ({ path, text: stripLayout(tryReadSource(root, path)?.text ?? "") }));
}

async function checkCitations(db: Db, root: string, citations: Citation[]): Promise<void> {
  let changedFiles: ReturnType<typeof readChangedFiles> | undefined;
  for (const [path, own] of Map.groupBy(citations, (citation) => citation.path)) {
    const judges = new Map<string, Judge>();
    const judgeIn = (file: string, citation: Citation): ReturnType<Judge> =>
      judges.getOrInsertComputed(file, () => judgeFile(root, file))(citation);
    const news: [number, Verdict][] = [];
    for (const citation of own) {
      const { projectId, symbol, body } = citation;
      let verdict = await judgeIn(path, citation);
      const isLost = (): boolean => !verdict || verdict.freshness === "gone";
      for (const later of isLost() ? laterNames(db, projectId, path, symbol ?? "") : [])
        if (isLost()) verdict = (await judgeIn(later, citation)) ?? verdict;
      verdict ??= stampFile(root, path) === undefined ? MISSING : undefined;
      if (!verdict || (verdict.stamp === citation.stamp && verdict.checkedHash === citation.checkedHash)) continue;
      if (isLost() && symbol && body) {
        changedFiles ??= readChangedFiles(db, root, projectId);
        const target = changedFiles.find((file) => file.path !== path && matchesProbe(file.text, body))?.path;
        const moved = target && (await judgeIn(target, citation));
        if (moved && moved.freshness !== "gone") {
          saveRename(db, projectId, path, target, Date.now(), symbol);
          verdict = moved;
        }
      }
      news.push([citation.id, verdict]);
    }
    if (news.length > 0) write(db, () => news.map(([id, verdict]) => saveVerdict(db, id, root, verdict)));
  }
}

/** Checks everything that the project at `place` cites. */
export async function refreshProject(db: Db, place: Place): Promise<void> {
  const project = findProject(db, place);
  if (!project) return;
  followRenames(db, place, project.id);
  await checkCitations(db, place.root, readProjectCitations(db, place.root, project.id));
  checkBranches(db, place, project.id);
}

/** Makes `judgeFreshness` and `findUnmergedBranches` exact for these memories. A store that cannot be written keeps its old answers. */
export async function refreshMemories(db: Db, place: Place, all: Memory[]): Promise<void> {
  const memories = keepProjectAt(db, place, all);
  const latest = new Map(memories.toSorted((a, b) => a.time - b.time).map(({ branch, time }) => [branch, time]));
  const uses = [...latest].flatMap(([branch, time]) => (branch && branch !== place.branch ? { branch, time } : []));
  try {
    if (memories[0]) followRenames(db, place, memories[0].projectId);
    await checkCitations(db, place.root, [...new Set([...findCitations(db, place.root, memories).values()].flat())]);
    if (memories[0] && uses.length > 0) checkBranches(db, place, memories[0].projectId, uses);
  } catch (error) {
    if (!isStoreFailure(error)) throw error;
  }
}

/** The slow half of freshness: parses files, runs git, and stores the answers for `freshness.ts`. Not for hooks. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readGit } from "../code/git.ts";
import { findLanguage } from "../code/languages.ts";
import { hashText, matchesProbe, stripLayout } from "../code/probe.ts";
import { readChangeTime, stampFile, tryReadSource } from "../code/source.ts";
import type { Memory } from "../core/memory.ts";
import { locate, type Place } from "../core/place.ts";
import { DAY_MS } from "../core/time.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import { findProject } from "../projects/projects.ts";
import { type Db, isStoreFailure, run, selectColumn, write } from "../store/database.ts";
import type { DrainContext } from "../store/pass.ts";
import { readEvents, selectTurns } from "../store/turns.ts";
import { checkBranches } from "./branches.ts";
import { type Citation, findCitations, readCitations, type Verdict } from "./citations.ts";
import { citeTurn } from "./cite.ts";
import { filterToProjectAt } from "./freshness.ts";
import { followRenames, listLaterNames, saveRename } from "./renames.ts";

/** The verdict for a file that no longer exists. It is stored so that its symbols are searched for only once. */
const MISSING: Verdict = { stamp: "missing", checkedHash: "", freshness: "gone" };
/** A symbol that left its file is looked for in this many of the files that changed last. */
const MOVE_TARGETS = 60;
const MOVE_COMMITS = 20;

const LAST_CITED_PATHS = `SELECT DISTINCT path FROM citations c CROSS JOIN turns t ON t.id = c.turn_id
  WHERE t.project_id = ? ORDER BY c.id DESC LIMIT ${MOVE_TARGETS}`;
const SAVE_VERDICT = "INSERT OR REPLACE INTO verdicts SELECT id, ?, ?, ?, ? FROM citations WHERE id = ?";
/** A finished turn still has snapshots when an edit arrived while it was being distilled. */
const UNCITED_TURNS = "WHERE id IN (SELECT turn_id FROM snapshots) AND +pending = 0";
/** The checkouts that hooks have run in since a time, and the latest one in any case. */
const ACTIVE_ROOTS = `SELECT root FROM sessions WHERE root IS NOT NULL
  AND hooked_at >= min(?, (SELECT max(hooked_at) FROM sessions)) GROUP BY root ORDER BY max(hooked_at) DESC`;

type Judge = (citation: Citation) => Promise<Verdict | undefined>;

/** Judges citations against one file, which is read and parsed at most once. An unreadable file gives no verdict. */
function makeFileJudge(root: string, path: string): Judge {
  const stamp = stampFile(root, path);
  let raw: string | undefined;
  let checkedHash: string | undefined;
  let judgeSymbol: ((citation: Citation) => Promise<Verdict["freshness"]>) | undefined;
  return async (citation) => {
    if (stamp === undefined) return undefined;
    if (stamp && stamp === citation.stamp) return citation;
    raw ??= tryReadSource(root, path)?.text;
    if (raw === undefined) return undefined;
    checkedHash ??= hashText(raw);
    if (checkedHash === citation.fileHash) return { stamp, checkedHash, freshness: "current" };
    if (checkedHash === citation.checkedHash) return { stamp, checkedHash, freshness: citation.freshness };
    // Scrubbing a file with an unclosed <private> tag would drop the rest of it, whose symbols would then seem gone.
    judgeSymbol ??= (await import("../code/fingerprint.ts")).makeJudge(path, hasPrivateSpan(raw) ? raw : scrub(raw));
    return { stamp, checkedHash, freshness: await judgeSymbol(citation) };
  };
}

/** The source files that changed last in the work tree, in agents' edits and in commits, with layout stripped. */
function readChangedFiles(db: Db, root: string, projectId: number): { path: string; stripped: string }[] {
  const commits = readGit(root, ["rev-list", `-${MOVE_COMMITS}`, "HEAD"]);
  const changed = [
    readGit(root, ["ls-files", "-z", "--others", "--exclude-standard"]),
    readGit(root, ["diff-index", "--cached", "--name-only", "-z", "HEAD"]),
    readGit(root, ["diff-tree", "--stdin", "--no-commit-id", "-r", "--name-only", "-z"], commits),
  ].flatMap((names) => names?.split("\0", 4 * MOVE_TARGETS) ?? []);
  return [...new Set([...selectColumn<string>(db, LAST_CITED_PATHS, projectId), ...changed])]
    .filter((path) => findLanguage(path) && existsSync(join(root, path)))
    .sort((a, b) => readChangeTime(root, b) - readChangeTime(root, a))
    .slice(0, MOVE_TARGETS)
    .map((path) => ({ path, stripped: stripLayout(tryReadSource(root, path)?.text ?? "") }));
}

const isLost = (verdict?: Verdict): boolean => !verdict || verdict.freshness === "gone";

/** Judges each citation in its own file, else under that file's later names, else in a file that it moved to. */
async function checkCitations(db: Db, root: string, citations: Citation[]): Promise<void> {
  let changedFiles: ReturnType<typeof readChangedFiles> | undefined;
  for (const [path, own] of Map.groupBy(citations, (citation) => citation.path)) {
    const judges = new Map<string, Judge>();
    const judgeIn = (file: string): Judge => judges.getOrInsertComputed(file, () => makeFileJudge(root, file));
    const updates = new Map<number, Verdict>();
    for (const citation of own) {
      const { id, projectId, symbol, body } = citation;
      let verdict = await judgeIn(path)(citation);
      for (const later of isLost(verdict) ? listLaterNames(db, projectId, path, symbol ?? "") : [])
        if (isLost(verdict)) verdict = (await judgeIn(later)(citation)) ?? verdict;
      verdict ??= stampFile(root, path) === undefined ? MISSING : undefined;
      if (!verdict || (verdict.stamp === citation.stamp && verdict.checkedHash === citation.checkedHash)) continue;
      updates.set(id, verdict);
      if (!isLost(verdict) || !symbol || !body) continue;
      changedFiles ??= readChangedFiles(db, root, projectId);
      const target = changedFiles.find((file) => file.path !== path && matchesProbe(file.stripped, body))?.path;
      const moved = target && (await judgeIn(target)(citation));
      if (!moved || isLost(moved)) continue;
      saveRename(db, projectId, { from: path, to: target, time: Date.now(), symbol });
      updates.set(id, moved);
    }
    if (updates.size === 0) continue;
    write(db, () => {
      for (const [id, next] of updates) run(db, SAVE_VERDICT, root, next.stamp, next.checkedHash, next.freshness, id);
    });
  }
}

/** The drain's pass that checks every citation in the active checkouts. A foreground drain adds its working folder. */
export async function checkFreshness({ db, foreground }: DrainContext): Promise<void> {
  for (const turn of selectTurns(db, UNCITED_TURNS)) await citeTurn(db, turn, readEvents(db, turn.id));
  const active = selectColumn<string>(db, ACTIVE_ROOTS, Date.now() - DAY_MS).filter(existsSync);
  for (const root of new Set(foreground ? [locate(process.cwd()).root, ...active] : active)) {
    const place = locate(root);
    const project = findProject(db, place);
    if (!project) continue;
    followRenames(db, place, project.id);
    await checkCitations(db, place.root, readCitations(db, place.root, "project_id", project.id));
    checkBranches(db, place, project.id);
  }
}

/** Makes `judgeInCheckout` exact for these memories. A store that cannot be written keeps its old answers. */
export async function refreshMemories(db: Db, place: Place, all: Memory[]): Promise<void> {
  const memories = filterToProjectAt(db, place, all);
  if (!memories[0]) return;
  const latest = new Map(memories.toSorted((a, b) => a.time - b.time).map(({ branch, time }) => [branch, time]));
  const work = [...latest].flatMap(([branch, time]) => (branch && branch !== place.branch ? { branch, time } : []));
  try {
    followRenames(db, place, memories[0].projectId);
    await checkCitations(db, place.root, [...new Set([...findCitations(db, place.root, memories).values()].flat())]);
    checkBranches(db, place, memories[0].projectId, work);
  } catch (error) {
    if (!isStoreFailure(error)) throw error;
  }
}

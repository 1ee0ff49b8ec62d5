/** Where files and symbols moved. Hooks only read the table. `followRenames` fills it in a drain or a command. */
import { readGit } from "../code/git.ts";
import { stampFile } from "../code/source.ts";
import { attempt } from "../core/errors.ts";
import type { Place } from "../core/place.ts";
import { type Db, isStoreFailure, run, selectColumn, selectRows, selectValue, write } from "../store/database.ts";
import { readState, writeState } from "../store/state.ts";

const MAX_COMMITS = 5000;
/** Few enough for one run of git to end within its time limit. */
const COMMITS_PER_CALL = 500;
const RENAME_FLAGS = ["-r", "-M", "--diff-filter=R", "--name-status", "-z"];

/** When `symbol` (a hash) is set, only that symbol moved, not the file. */
type Rename = { from: string; to: string; time: number; symbol?: string };

/** How far git was last read. `since` is the time of the project's first memory, which an import can move back. */
type Cursor = { head?: string; index?: string; since: number };

/** What was recorded under `path` after `until` is about another file. */
type EarlierName = { path: string; until: number };

/** A file's earlier names, newest first. Given a symbol's hash, also the files that the symbol moved out of. */
export function listEarlierNames(db: Db, projectId: number, path: string, symbol = ""): EarlierName[] {
  const sql = `SELECT old AS path, time AS until FROM renames INDEXED BY renames_by_new
    WHERE project_id = ? AND new = ? AND symbol IN ('', ?) ORDER BY time DESC`;
  return selectRows(db, sql, projectId, path, symbol);
}

/** The names that a file was later given, newest first. Which one exists depends on the branch. */
export function listLaterNames(db: Db, projectId: number, path: string, symbol = ""): string[] {
  const sql = `SELECT new FROM renames WHERE project_id = ? AND old = ? AND symbol IN ('', ?)
    ORDER BY symbol DESC, time DESC`;
  return selectColumn(db, sql, projectId, path, symbol);
}

/** Also links each earlier name of `from` to `to`, so that a chain of renames takes one lookup. */
export function saveRename(db: Db, projectId: number, { from, to, time, symbol = "" }: Rename): void {
  const sql = `INSERT OR IGNORE INTO renames SELECT ?1, old, symbol, ?3, time FROM (SELECT ?2 AS old, ?5 AS symbol, ?4 AS time
    UNION ALL SELECT old, max(symbol, ?5), time FROM renames INDEXED BY renames_by_new
    WHERE project_id = ?1 AND new = ?2 AND time <= ?4 AND (?5 = '' OR symbol IN ('', ?5))) WHERE old != ?3`;
  run(db, sql, projectId, from, to, time, symbol);
}

/** Runs a diff command of git. In its output, each commit's time in seconds comes before that commit's renames. */
function listRenames(root: string, command: string[], commits?: string): Rename[] {
  const output = readGit(root, [...command, ...RENAME_FLAGS], commits) ?? "";
  let time = Date.now();
  return [...output.matchAll(/(?:(\d+)\0\n?)?R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, seconds, from = "", to = ""]) => {
    if (seconds) time = Number(seconds) * 1000 + 999;
    return { from, to, time };
  });
}

export const listStagedRenames = (root: string): Rename[] => listRenames(root, ["diff-index", "--cached", "HEAD"]);

/** Cheap to repeat: git is not run while the index is unchanged. A store that cannot be written keeps what it knew. */
export function followRenames(db: Db, { root, gitDir }: Place, projectId: number): void {
  const since = selectValue(db, "SELECT min(time) FROM memories WHERE project_id = ?", projectId);
  if (!gitDir || since === undefined) return;
  const key = `renames/${projectId}/${Bun.hash(root)}`;
  const stored = readState<Cursor>(db, key);
  const cursor = stored && stored.since <= since ? stored : undefined;
  const index = stampFile(root, ".git/index");
  if (index && index === cursor?.index) return;

  const head = readGit(root, ["rev-parse", "--verify", "HEAD"])?.trim();
  if (!head) return;
  const range = cursor ? ["--ignore-missing", `^${cursor.head}`] : [`--max-age=${Math.floor(since / 1000)}`];
  const list = ["rev-list", "--topo-order", "--reverse", `-${MAX_COMMITS}`, ...range, head];
  const commits = (head === cursor?.head ? undefined : readGit(root, list)?.match(/.+\n/g)) ?? [];
  const diff = ["diff-tree", "--stdin", "--format=%ct"];
  const renames: Rename[] = [];
  while (commits.length > 0) renames.push(...listRenames(root, diff, commits.splice(0, COMMITS_PER_CALL).join("")));
  renames.push(...listStagedRenames(root));
  const save = (): void => {
    // A newly pulled commit may be older than local edits under the old name, so its rename is dated now.
    for (const rename of renames) saveRename(db, projectId, cursor ? { ...rename, time: Date.now() } : rename);
    writeState(db, key, { head, index, since } satisfies Cursor);
  };
  attempt(() => write(db, save), isStoreFailure);
}

/** Learns from git which files were renamed, in commits and in the index. Not for hooks. */
import { readGit } from "../code/git.ts";
import { stampFile } from "../code/source.ts";
import type { Place } from "../core/place.ts";
import { type Db, isStoreFailure, write } from "../store/database.ts";
import { readState, writeState } from "../store/state.ts";
import { saveRename } from "./renames.ts";

const MAX_COMMITS = 5000;
/** Each commit's changes must be read within git's time limit. */
const COMMITS_PER_CALL = 500;
const RENAMES = ["-r", "-M", "--diff-filter=R", "--name-status", "-z"];

/** What the last look saw. `since` is the time of the project's first memory, which an import can make earlier. */
type Seen = { head?: string; index?: string; since: number };

type Rename = { from: string; to: string; time: number };

/** The renames in the output of a diff with `RENAMES`. Each commit's renames follow its time in seconds. */
function parseRenames(output = ""): Rename[] {
  let time = Date.now();
  return [...output.matchAll(/(?:(\d+)\0\n?)?R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, seconds, from = "", to = ""]) => {
    if (seconds) time = Number(seconds) * 1000 + 999;
    return { from, to, time };
  });
}

export const listStagedRenames = (root: string): Rename[] =>
  parseRenames(readGit(root, ["diff-index", "--cached", ...RENAMES, "HEAD"]));

/** Cheap to repeat: git is not run while the index is unchanged. A store that cannot be written keeps what it knew. */
export function followRenames(db: Db, { root, gitDir, kind }: Place, projectId: number): void {
  const since = db.query("SELECT min(time) FROM memories WHERE project_id = ?").values(projectId)[0]?.[0];
  if (!gitDir || kind !== "repository" || typeof since !== "number") return;
  const key = `renames/${projectId}/${Bun.hash(root)}`;
  const stored = readState<Seen>(db, key);
  const seen = stored && stored.since <= since ? stored : undefined;
  const index = stampFile(root, ".git/index");
  if (index && index === seen?.index) return;

  const head = readGit(root, ["rev-parse", "--verify", "HEAD"])?.trim();
  if (!head) return;
  const range = seen ? ["--ignore-missing", head, `^${seen.head}`] : [`--max-age=${Math.floor(since / 1000)}`, head];
  const list = ["rev-list", "--topo-order", "--reverse", `-${MAX_COMMITS}`, ...range];
  const commits = (head === seen?.head ? undefined : readGit(root, list)?.match(/.+\n/g)) ?? [];
  const diff = ["diff-tree", "--stdin", "--format=%ct", ...RENAMES];
  const renames: Rename[] = [];
  while (commits.length > 0)
    renames.push(...parseRenames(readGit(root, diff, commits.splice(0, COMMITS_PER_CALL).join(""))));
  renames.push(...listStagedRenames(root));
  try {
    write(db, () => {
      // A pulled commit may be older than the edits that were made here under the old name.
      for (const { from, to, time } of renames) saveRename(db, projectId, from, to, seen ? Date.now() : time);
      writeState(db, key, { head, index, since } satisfies Seen);
    });
  } catch (error) {
    if (!isStoreFailure(error)) throw error;
  }
}

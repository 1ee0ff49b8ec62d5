/** Finds projects that are one repository under two identities. */
import { existsSync, globSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { readText } from "../core/files.ts";
import { locate, realPath } from "../core/place.ts";
import { normaliseRemote } from "../core/remote.ts";
import { type Db, selectColumn } from "../store/database.ts";
import { readState } from "../store/state.ts";
import { findByKey, hasCheckout, listProjects, type Project } from "./projects.ts";

const SAMPLED_FILES = 40;

/** `certain` means that the evidence is enough to join them without asking. */
type Match = { into: Project; certain: boolean };
type Located = Project & { root: string };

/** Whether a checkout has most of the files that the project's newest observations name. */
export function hasItsFiles(db: Db, project: Project, root: string): boolean {
  const sql = `SELECT DISTINCT f.value FROM (SELECT files FROM memories INDEXED BY memories_current WHERE project_id = ?
    AND kind = 'observation' AND kind != 'passage' AND superseded_at IS NULL ORDER BY time DESC LIMIT 500) m, json_each(m.files) f
    WHERE f.value NOT GLOB '/*' AND f.value NOT GLOB '?:*' LIMIT ${SAMPLED_FILES}`;
  const files = selectColumn<string>(db, sql, project.id);
  const found = files.filter((file) => existsSync(join(root, file)));
  // Any two repositories share a README.md and a package.json.
  return found.length * 2 >= files.length && (found.length >= 3 || found.some((file) => file.includes("/")));
}

/** Signs of past worktrees: the folders that git still lists, and the branches in its refs and HEAD's reflog. */
function readWorktreeTraces(root: string): Set<string> {
  const { gitDir = join(root, ".git") } = locate(root);
  const read = (path: string): string => readText(join(gitDir, path)) ?? "";
  return new Set([
    ...globSync("worktrees/*/gitdir", { cwd: gitDir }).map((path) => realPath(dirname(read(path)))),
    ...globSync("refs/heads/**", { cwd: gitDir }).map((path) => path.slice("refs/heads/".length).replaceAll(sep, "/")),
    ...(read("packed-refs") + read("logs/HEAD")).split(/[\s:]|refs\/(?:heads|remotes\/\w+)\//),
  ]);
}

/**
 * Matches a deleted folder to the repository whose worktree it was. A worktree lies under its repository's parent
 * folder, or (as with Conductor and Cursor) elsewhere in a folder that has the repository's name.
 */
function makeMatcher(db: Db, repositories: Located[], thorough: boolean): (gone: Located) => Match | undefined {
  const traces = new Map<string, Set<string>>();
  const sql = `SELECT DISTINCT branch FROM turns WHERE project_id = ? AND branch NOT IN ('main', 'master', 'develop', 'dev', 'trunk')`;
  return (gone) => {
    const isNamedAfter = ({ root }: Located): boolean =>
      [..."-_."].some((mark) => gone.root.startsWith(root + mark)) || basename(dirname(gone.root)) === basename(root);
    const isBeside = ({ root }: Located): boolean => thorough && gone.root.startsWith(dirname(root) + sep);
    const candidates = repositories.filter((repository) => isNamedAfter(repository) || isBeside(repository));
    const signs = candidates.length > 0 ? [gone.root, ...selectColumn<string>(db, sql, gone.id)] : [];
    const owners = candidates.filter((repository) => {
      const known = traces.getOrInsertComputed(repository.root, readWorktreeTraces);
      const hasTrace = signs.some((sign) => known.has(sign));
      return known.has(gone.root) || (hasTrace && (isNamedAfter(repository) || hasItsFiles(db, gone, repository.root)));
    });
    const into = owners[0] ?? candidates.find(isNamedAfter);
    return into && { into, certain: owners.length === 1 };
  };
}

/** Windows ignores letter case, and Cursor writes `/c:/work` for `C:\work`. */
const foldWindowsPath = ({ root }: Located): string =>
  root.replace(/^\/?([a-z]:[\\/].*)/i, (_, rest: string) => rest.toLowerCase().replaceAll("\\", "/"));

/** `into` is the project that is now in the folder of `from`. */
function matchSameFolder(db: Db, from: Located, into: Located): Match | undefined {
  if (!from.remote && !into.remote) return from.root === into.root ? undefined : { into, certain: true };
  // A checkout's inode key moves to the project of its new remote. A different clone in that folder moves no key.
  const moved = from.kind === "repository" && into.kind === "repository" && !hasCheckout(db, from);
  return moved ? { into, certain: hasCheckout(db, into) } : undefined;
}

/**
 * Leaves out projects that were joined before and that the user split again. Unless `thorough`, a worktree is matched
 * only if its path is named after the repository, which is quick enough for every drain.
 */
export function findDuplicates(db: Db, thorough: boolean): (Match & { from: Project })[] {
  const projects = listProjects(db);
  const located = projects.filter((project): project is Located => project.root !== null);
  const byFolder = Map.groupBy(located, foldWindowsPath);
  const repositories = located.filter(({ kind }) => kind === "repository");
  const matchWorktree = makeMatcher(db, repositories, thorough);

  function match(from: Project): Match | undefined {
    const into = from.remote && findByKey(db, `remote:${normaliseRemote(from.remote)}`);
    if (into && into.id !== from.id) return { into, certain: true };
    const own = located.find(({ id }) => id === from.id);
    if (!own) return undefined;
    const inFolder = (byFolder.get(foldWindowsPath(own)) ?? []).sort((a, b) => b.id - a.id);
    const occupant = inFolder.length > 1 ? findByKey(db, `path:${own.root}`) : undefined;
    const current = inFolder.find(({ id }) => id === occupant?.id && id !== own.id) ?? inFolder[0];
    if (current && current !== own) return matchSameFolder(db, own, current);
    return own.kind === "gone" && !own.remote ? matchWorktree(own) : undefined;
  }

  return projects.flatMap((from) => {
    const found = match(from);
    return found && !readState(db, `joined:${from.id}`) ? { from, ...found } : [];
  });
}

/** `mem import --project`: finding the project that it names, and moving earlier imports into it. */
import { quote } from "../core/frame.ts";
import { plural } from "../core/text.ts";
import { detectFormat, readDrafts } from "../hosts/transcripts/read.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { addKey, ensureNameOnly, formatAddress, listProjects, type Project } from "../projects/projects.ts";
import { moveSessions } from "../projects/regroup.ts";
import { ensureInScope, findProjectByName, requireScope, resolveTypedFolder, workingPlace } from "../projects/typed.ts";
import { type Db, IN_LIST, selectRows, updateRow, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import type { Destination } from "./destination.ts";

export const describeProject = (project: Project): string => quote(`${project.name} (${formatAddress(project)})`);

/** The project of that name. If none exists, makes one that waits for its repository. Needs a write transaction. */
export function ensureChosenProject(db: Db, name: string): Project {
  const here = workingPlace();
  // A path is resolved, and an empty name refused, as in every other command.
  if (!name.trim() || resolveTypedFolder(name, here.cwd)) return ensureInScope(db, requireScope(db, { project: name }));
  if (here.kind === "repository" && here.name.toLowerCase() === name.toLowerCase())
    return ensureInScope(db, { place: here });
  const project = findProjectByName(db, name, here) ?? ensureNameOnly(db, name, "named");
  // A `gone` or `loose` project from an earlier import never joins a repository by name alone, so it becomes `named`.
  if (project.name.toLowerCase() !== name.toLowerCase() || !["gone", "loose"].includes(project.kind)) return project;
  addKey(db, `named:${name.toLowerCase()}`, project);
  updateRow(db, "projects", project.id, { kind: "named" });
  return { ...project, kind: "named" };
}

function findSessionIds(db: Db, path: string): number[] {
  const format = detectFormat(path);
  const hosts = new Map<string, string>();
  for (const { draft } of format ? readDrafts(path, format.parser(path)) : []) hosts.set(draft.session, draft.host);
  return [...hosts].flatMap(([session, host]) => findSession(db, host, session)?.id ?? []);
}

/**
 * Moves the sessions of transcripts that were imported before, and yields messages about what moved or stayed.
 * Memories from an export or claude-mem stay where they are, since the user may have put them there.
 */
export function* refile({ db, settings, project: into, storedIn }: Destination, paths: string[]): Generator<string> {
  if (!into) return;
  const sql = `SELECT session_id AS id, project_id AS projectId, max(NOT imported) AS hooked FROM turns
    WHERE session_id ${IN_LIST} GROUP BY 1, 2`;
  const sessionIds = paths.flatMap((path) => findSessionIds(db, path));
  const parts = selectRows<{ id: number; projectId: number; hooked: number }>(db, sql, sessionIds);
  for (const from of listProjects(db).filter(({ id }) => id !== into.id)) {
    const own = parts.filter(({ projectId }) => projectId === from.id);
    const excluded = whyExcluded(from, settings, { ignoreOptIn: true });
    const moved = own.filter(({ hooked }) => !hooked && !excluded).map(({ id }) => id);
    const [source, left] = [describeProject(from), own.length - moved.length];
    const reason = excluded ? "that project is excluded" : "hooks recorded the work there";
    const advice = `To move all of it: mem projects merge @${from.id} @${into.id}`;
    if (moved.length > 0) {
      write(db, () => moveSessions(db, moved, from, into));
      yield `Moved ${plural(moved.length, "session")} from ${source} to ${quote(into.name)}.`;
    }
    if (left > 0) yield `Left ${plural(left, "session")} in ${source}, since ${reason}. ${advice}`;
    if (storedIn?.has(from.id)) yield `Some of it was stored before, in ${source}, and stays there. ${advice}`;
  }
}

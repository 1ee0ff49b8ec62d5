/** Moving imported sessions to the project that the user has since named for them. */
import { quote } from "../core/frame.ts";
import type { Place } from "../core/place.ts";
import { plural } from "../core/text.ts";
import { detectFormat, readDrafts } from "../hosts/transcripts/read.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import {
  addKey,
  ensureNameOnly,
  ensureProject,
  formatAddress,
  listProjects,
  type Project,
} from "../projects/projects.ts";
import { settleAfterMove } from "../projects/regroup.ts";
import { findProjectByName } from "../projects/typed.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, IN_LIST, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";

const label = (project: Project): string => quote(`${project.name} (${formatAddress(project)})`);
const howToMerge = (from: Project, into: Project): string =>
  quote(`To move all of it: mem projects merge ${formatAddress(from)} ${formatAddress(into)}`);

/** Moves what the sessions did in one project. `origin` is the name by which it can be split off again. */
function moveSessions(db: Db, sessionIds: number[], fromId: number, intoId: number, origin: string): void {
  const sessions = "(SELECT value FROM json_each(?4))";
  for (const sql of [
    `UPDATE memories SET project_id = ?1, origin = ?2 WHERE project_id = ?3
     AND coalesce((SELECT session_id FROM turns WHERE id = turn_id), session_id) IN ${sessions}`,
    `UPDATE turns SET project_id = ?1, origin = ?2, anchored = 1 WHERE project_id = ?3 AND session_id IN ${sessions}`,
    `UPDATE sessions SET project_id = ?1 WHERE project_id = ?3 AND id IN ${sessions}`,
  ])
    db.query(sql).run(intoId, origin, fromId, JSON.stringify(sessionIds));
  settleAfterMove(db, fromId, intoId);
  // A project that only an import had made goes once nothing is left in it.
  db.query(
    `DELETE FROM projects WHERE id = ?1 AND kind IN ('gone', 'named', 'loose') AND NOT EXISTS (SELECT 1 FROM remotes WHERE project_id = ?1)
     AND NOT EXISTS (SELECT 1 FROM turns WHERE project_id = ?1) AND NOT EXISTS (SELECT 1 FROM memories WHERE project_id = ?1)`,
  ).run(fromId);
}

function findSessionIds(db: Db, path: string): number[] {
  const format = detectFormat(path);
  const hosts = new Map<string, string>();
  for (const { draft } of format ? readDrafts(path, format.parser(path)) : []) hosts.set(draft.session, draft.host);
  return [...hosts].flatMap(([session, host]) => findSession(db, host, session)?.id ?? []);
}

/** Files transcripts that were imported before as if with `--project`. Returns what it did, as sentences. */
export function refileSessions(db: Db, settings: Settings, into: Project, paths: string[]): string[] {
  const ids = new Set(paths.flatMap((path) => findSessionIds(db, path)));
  // `live` means that hooks recorded some of the session there.
  const sql = `SELECT session_id AS id, project_id AS projectId, max(NOT imported) AS live FROM turns WHERE session_id ${IN_LIST} GROUP BY 1, 2`;
  const parts = db.query<{ id: number; projectId: number; live: number }, [string]>(sql).all(JSON.stringify([...ids]));
  const byProject = Map.groupBy(parts, ({ projectId }) => projectId);
  return listProjects(db).flatMap((from) => {
    const own = (from.id !== into.id && byProject.get(from.id)) || [];
    const excluded = whyExcluded(from, settings, { ignoreOptIn: true });
    const moved = own.filter(({ live }) => !live && !excluded).map(({ id }) => id);
    const origin = from.name.toLowerCase() === into.name.toLowerCase() ? formatAddress(from) : from.name;
    if (moved.length > 0) write(db, () => moveSessions(db, moved, from.id, into.id, origin));
    const left = own.length - moved.length;
    const reason = excluded ? "that project is excluded" : "hooks recorded the work there";
    return [
      moved.length > 0 && `Moved ${plural(moved.length, "session")} from ${label(from)} to ${quote(into.name)}.`,
      left > 0 && `Left ${plural(left, "session")} in ${label(from)}, since ${reason}. ${howToMerge(from, into)}`,
    ].filter((line) => line !== false);
  });
}

/** Ready-made memories stay where they are, since the user may have put them there. */
export function describeElsewhere(db: Db, into: Project, projectIds: Set<number>): string[] {
  return listProjects(db)
    .filter(({ id }) => projectIds.has(id))
    .map((from) => `Some of it was stored before, in ${label(from)}, and stays there. ${howToMerge(from, into)}`);
}

/** The project that `mem import --project NAME` files under: the repository of that name, known now or first seen later. Call it in a write transaction. */
export function ensureChosenProject(db: Db, name: string, here: Place): Project {
  if (here.kind === "repository" && here.name.toLowerCase() === name.toLowerCase()) return ensureProject(db, here);
  const project = findProjectByName(db, name, here) ?? ensureNameOnly(db, name, "named");
  // An earlier import may have made it from a folder that is gone, and that joins no repository by its name alone.
  const isName = project.name.toLowerCase() === name.toLowerCase();
  if (!isName || (project.kind !== "gone" && project.kind !== "loose")) return project;
  addKey(db, `named:${name.toLowerCase()}`, project);
  return db.query("UPDATE projects SET kind = 'named' WHERE id = ? RETURNING *").get(project.id) as Project;
}

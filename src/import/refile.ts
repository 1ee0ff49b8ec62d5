/** Moving imported sessions to the project that the user has since named for them. */
import type { Place } from "../core/place.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { addKey, addressOf, ensureNameOnly, ensureProject, listProjects, type Project } from "../projects/projects.ts";
import { settleApart } from "../projects/regroup.ts";
import { projectNamed } from "../projects/typed.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, IN, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";

export interface Refiled {
  from: Project;
  sessions: number;
  /** Undefined when they were moved. */
  staysBecause?: string;
}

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
  settleApart(db, fromId, intoId);
  // A project that only an import had made goes once nothing is left in it.
  db.query(
    `DELETE FROM projects WHERE id = ?1 AND kind IN ('gone', 'named', 'loose') AND NOT EXISTS (SELECT 1 FROM remotes WHERE project_id = ?1)
     AND NOT EXISTS (SELECT 1 FROM turns WHERE project_id = ?1) AND NOT EXISTS (SELECT 1 FROM memories WHERE project_id = ?1)`,
  ).run(fromId);
}

/** Files sessions that were imported before as if they had been imported with `--project`. */
export function refileSessions(
  db: Db,
  settings: Settings,
  into: Project,
  named: { host: string; session: string }[],
): Refiled[] {
  const ids = new Set(named.flatMap(({ host, session }) => findSession(db, host, session)?.id ?? []));
  // `live` means that hooks recorded some of the session there.
  const sql = `SELECT session_id AS id, project_id AS projectId, max(NOT imported) AS live FROM turns WHERE session_id ${IN} GROUP BY 1, 2`;
  const parts = db.query<{ id: number; projectId: number; live: number }, [string]>(sql).all(JSON.stringify([...ids]));
  const byProject = Map.groupBy(parts, ({ projectId }) => projectId);
  return listProjects(db).flatMap((from): Refiled[] => {
    const own = (from.id !== into.id && byProject.get(from.id)) || [];
    if (own.length === 0) return [];
    if (whyExcluded(from, settings, { ignoreOptIn: true }))
      return [{ from, sessions: own.length, staysBecause: "that project is excluded" }];
    const imported = own.filter(({ live }) => !live).map(({ id }) => id);
    const origin = from.name.toLowerCase() === into.name.toLowerCase() ? addressOf(from) : from.name;
    write(db, () => moveSessions(db, imported, from.id, into.id, origin));
    return [
      { from, sessions: imported.length },
      { from, sessions: own.length - imported.length, staysBecause: "hooks recorded the work there" },
    ].filter(({ sessions }) => sessions > 0);
  });
}

/** The project that `mem import --project NAME` files under: the repository of that name, known now or first seen later. Call it in a write transaction. */
export function chosenProject(db: Db, name: string, here: Place): Project {
  if (here.kind === "repository" && here.name.toLowerCase() === name.toLowerCase()) return ensureProject(db, here);
  const project = projectNamed(db, name, here) ?? ensureNameOnly(db, name, "named");
  // An earlier import may have made it from a folder that is gone, and that joins no repository by its name alone.
  const isName = project.name.toLowerCase() === name.toLowerCase();
  if (!isName || (project.kind !== "gone" && project.kind !== "loose")) return project;
  addKey(db, `named:${name.toLowerCase()}`, project);
  return db.query("UPDATE projects SET kind = 'named' WHERE id = ? RETURNING *").get(project.id) as Project;
}

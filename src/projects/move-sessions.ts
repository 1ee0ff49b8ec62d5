/** Moving imported sessions to the project that the user has since named for them. Call these in a write transaction. */

import type { Db } from "../store/database.ts";
import type { Project } from "./projects.ts";
import { settleApart } from "./regroup.ts";

export interface Filed {
  projectId: number;
  /** Hooks recorded some of it there, in the folder itself. */
  live: number;
}

export function projectsOfSession(db: Db, sessionId: number): Filed[] {
  const sql = "SELECT project_id AS projectId, max(NOT imported) AS live FROM turns WHERE session_id = ? GROUP BY 1";
  return db.query<Filed, [number]>(sql).all(sessionId);
}

/** Moves what the sessions did in one project. `origin` is the name by which it can be split off again. */
export function moveSessions(db: Db, sessionIds: number[], fromId: number, intoId: number, origin: string): void {
  const sessions = "(SELECT value FROM json_each(?4))";
  const values = [intoId, origin, fromId, JSON.stringify(sessionIds)];
  db.query(
    `UPDATE memories SET project_id = ?1, origin = ?2 WHERE project_id = ?3
     AND coalesce((SELECT session_id FROM turns WHERE id = turn_id), session_id) IN ${sessions}`,
  ).run(...values);
  db.query(
    `UPDATE turns SET project_id = ?1, origin = ?2, anchored = 1 WHERE project_id = ?3 AND session_id IN ${sessions}`,
  ).run(...values);
  db.query(`UPDATE sessions SET project_id = ?1 WHERE ?2 NOT NULL AND project_id = ?3 AND id IN ${sessions}`).run(
    ...values,
  );
  settleApart(db, fromId, intoId);
}

/** Removes a project that only an import had made, once nothing is left in it. */
export function dropIfEmptied(db: Db, id: number): void {
  db.query(
    `DELETE FROM projects WHERE id = ?1 AND kind IN ('gone', 'named', 'loose') AND NOT EXISTS (SELECT 1 FROM remotes WHERE project_id = ?1)
     AND NOT EXISTS (SELECT 1 FROM turns WHERE project_id = ?1) AND NOT EXISTS (SELECT 1 FROM memories WHERE project_id = ?1)`,
  ).run(id);
}

/** Makes a project that has no folder here wait for the first repository of this name. */
export function awaitByName(db: Db, { id }: Project, name: string): Project {
  db.query("INSERT OR REPLACE INTO project_keys (key, project_id) VALUES (?, ?)").run(
    `named:${name.toLowerCase()}`,
    id,
  );
  return db.query("UPDATE projects SET kind = 'named' WHERE id = ? RETURNING *").get(id) as Project;
}

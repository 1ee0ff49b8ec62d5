/** Joining and splitting projects. Rows that move remember where from, in `origin`, so a join can be undone. */
import { quoteWord } from "../core/text.ts";
import { type Db, run, selectColumn, selectRow, selectRows, selectValue, updateRow, write } from "../store/database.ts";
import { unindexInBulk } from "../store/indexing.ts";
import { measureIndex } from "../store/keywords.ts";
import { writeState } from "../store/state.ts";
import { supersedeOlderAnswers } from "../store/supersede.ts";
import { createProject, formatAddress, type Project } from "./projects.ts";

const TABLES = ["turns", "memories", "project_keys"];

type ProjectUse = { id: number; memories: number; lastAt: number | null };

export function measureProjects(db: Db): Map<number, ProjectUse> {
  const sql = "SELECT project_id AS id, count(*) AS memories, max(time) AS lastAt FROM memories GROUP BY project_id";
  return new Map(selectRows<ProjectUse>(db, sql).map((use) => [use.id, use]));
}

/** The name by which moved rows can be split off again: their project's, or `address` if the two names match. */
function chooseOrigin(from: Project, into: Project, address: string): string {
  return from.name.toLowerCase() === into.name.toLowerCase() ? address : from.name;
}

/** Moves all of `from` into `into`, including its folder and remote keys. Returns the command that undoes it. */
export function mergeProjects(db: Db, from: Project, into: Project): string {
  const origin = chooseOrigin(from, into, from.remote ?? from.root ?? from.name);
  write(db, () => {
    unindexInBulk(db, measureIndex(db, from.id).memories, () => {
      const move = "SET project_id = ?, origin = coalesce(origin, ?) WHERE project_id = ?";
      for (const table of TABLES) run(db, `UPDATE ${table} ${move}`, into.id, origin, from.id);
    });
    supersedeOlderAnswers(db, into.id);
    for (const table of ["sessions", "injections", "renames", "topics"])
      run(db, `UPDATE OR IGNORE ${table} SET project_id = ? WHERE project_id = ?`, into.id, from.id);
    // The row stays, hidden, so that a split gives the project its id, remote and folder back.
    updateRow(db, "projects", from.id, { mergedAs: origin });
  });
  return `mem projects split ${quoteWord(origin)} --project ${quoteWord(formatAddress(into))}`;
}

/** An automatic merge. It is recorded, so that it is not repeated after the user splits the project. */
export function joinProject(db: Db, from: Project, into: Project): string {
  writeState(db, `joined:${from.id}`, true);
  const undo = mergeProjects(db, from, into);
  return `The history of ${from.name} now belongs to ${into.root ?? formatAddress(into)}. To undo that: ${undo}`;
}

/** The names under which history was merged or imported into a project. */
export function listOrigins(db: Db, projectId: number): string[] {
  const sql = "SELECT DISTINCT origin FROM memories WHERE project_id = ? AND origin IS NOT NULL ORDER BY 1";
  return selectColumn(db, sql, projectId);
}

/** Takes what came under `origin` out of a project again. It then joins no repository unless the user says so. */
export function splitProject(db: Db, projectId: number, origin: string): Project {
  return write(db, () => {
    const restore = `UPDATE projects SET merged_as = NULL, kind = iif(kind IN ('named', 'loose'), 'apart', kind)
      WHERE id = (SELECT id FROM projects p WHERE merged_as = ?1 ORDER BY EXISTS (SELECT 1 FROM project_keys
        WHERE project_id = ?2 AND key IN ('remote:' || p.remote, 'path:' || p.root)) DESC, id DESC) RETURNING *`;
    const project =
      selectRow<Project>(db, restore, origin, projectId) ?? createProject(db, { name: origin, kind: "apart" });
    const moved = "SELECT count(*) FROM memories WHERE project_id = ? AND origin = ?";
    unindexInBulk(db, selectValue(db, moved, projectId, origin) ?? 0, () => {
      const move = "SET project_id = ?, origin = NULL WHERE project_id = ? AND origin = ?";
      for (const table of TABLES) run(db, `UPDATE ${table} ${move}`, project.id, projectId, origin);
    });
    const sessions = `UPDATE sessions SET project_id = ?1 WHERE project_id = ?2 AND id IN
      (SELECT session_id FROM turns WHERE project_id = ?1 EXCEPT SELECT session_id FROM turns WHERE project_id = ?2)`;
    run(db, sessions, project.id, projectId);
    redoSupersession(db, projectId, project.id);
    return project;
  });
}

/** Moves what these sessions did in `from`. Call it in a write transaction. */
export function moveSessions(db: Db, sessionIds: number[], from: Project, into: Project): void {
  const sessions = "(SELECT value FROM json_each(?4))";
  const moves = [
    `UPDATE memories SET project_id = ?1, origin = ?2 WHERE project_id = ?3
      AND coalesce((SELECT session_id FROM turns WHERE id = turn_id), session_id) IN ${sessions}`,
    `UPDATE turns SET project_id = ?1, origin = ?2, anchored = 1 WHERE project_id = ?3 AND session_id IN ${sessions}`,
    `UPDATE sessions SET project_id = ?1 WHERE project_id = ?3 AND id IN ${sessions}`,
  ];
  for (const sql of moves) run(db, sql, into.id, chooseOrigin(from, into, formatAddress(from)), from.id, sessionIds);
  redoSupersession(db, from.id, into.id);
  // A project that only an import had made goes once nothing is left in it.
  const empty = `DELETE FROM projects WHERE id = ?1 AND kind IN ('gone', 'named', 'loose') AND NOT EXISTS (
    SELECT 1 FROM remotes WHERE project_id = ?1 UNION ALL SELECT 1 FROM turns WHERE project_id = ?1
    UNION ALL SELECT 1 FROM memories WHERE project_id = ?1)`;
  run(db, empty, from.id);
}

/** After a move, a memory whose successor is now in another project becomes current again. */
function redoSupersession(db: Db, ...projectIds: [number, number]): void {
  const sql = `UPDATE memories SET superseded_at = NULL, superseded_by = NULL WHERE project_id IN (?, ?)
    AND superseded_by IS NOT NULL AND project_id != (SELECT project_id FROM memories s WHERE s.id = memories.superseded_by)`;
  run(db, sql, ...projectIds);
  for (const id of projectIds) supersedeOlderAnswers(db, id);
}

/** Renaming, joining and splitting projects. Rows that move remember where from, in `origin`, so a join can be undone. */
import { type Db, write } from "../store/database.ts";
import { unindexingTogether } from "../store/indexing.ts";
import { measureIndex } from "../store/keywords.ts";
import { settleSubjects } from "../store/supersede.ts";
import { createProject, type Project } from "./projects.ts";

const TABLES = ["turns", "memories", "project_keys"];

type ProjectUse = { id: number; memories: number; lastAt: number | null };

export function measureProjects(db: Db): Map<number, ProjectUse> {
  const sql = "SELECT project_id AS id, count(*) AS memories, max(time) AS lastAt FROM memories GROUP BY project_id";
  const uses = db.query<ProjectUse, []>(sql).all();
  return new Map(uses.map((use) => [use.id, use]));
}

export function renameProject(db: Db, id: number, name: string): void {
  db.query("UPDATE projects SET name = ? WHERE id = ?").run(name, id);
}

/** Moves all of `from` into `into`, whose folders and remotes both lead there afterwards. Returns the origin that undoes it. */
export function mergeProjects(db: Db, from: Project, into: Project): string {
  const origin =
    from.name.toLowerCase() === into.name.toLowerCase() ? (from.remote ?? from.root ?? from.name) : from.name;
  write(db, () => {
    unindexingTogether(db, measureIndex(db, from.id).memories, () => {
      const move = "SET project_id = ?, origin = coalesce(origin, ?) WHERE project_id = ?";
      for (const table of TABLES) db.query(`UPDATE ${table} ${move}`).run(into.id, origin, from.id);
    });
    settleSubjects(db, into.id);
    for (const table of ["sessions", "injections", "renames", "topics"])
      db.query(`UPDATE OR IGNORE ${table} SET project_id = ? WHERE project_id = ?`).run(into.id, from.id);
    // The row stays, hidden, so that a split gives the project its id, remote and folder back.
    db.query("UPDATE projects SET merged_as = ? WHERE id = ?").run(origin, from.id);
  });
  return origin;
}

/** The names that parts of a project came under. */
export function listOrigins(db: Db, projectId: number): string[] {
  const sql = "SELECT DISTINCT origin FROM memories WHERE project_id = ? AND origin IS NOT NULL ORDER BY 1";
  return db.query(sql).values(projectId).flat().map(String);
}

/** Takes what came under `origin` out of a project again. It then joins no repository unless the user says so. */
export function splitProject(db: Db, projectId: number, origin: string): Project {
  return write(db, () => {
    const restore = `UPDATE projects SET merged_as = NULL, kind = iif(kind IN ('named', 'loose'), 'apart', kind)
      WHERE id = (SELECT max(id) FROM projects WHERE merged_as = ?) RETURNING *`;
    const restored = db.query<Project, [string]>(restore).get(origin);
    const project = restored ?? createProject(db, { name: origin, kind: "apart" });
    const moved = "SELECT count(*) AS n FROM memories WHERE project_id = ? AND origin = ?";
    unindexingTogether(db, db.query<{ n: number }, [number, string]>(moved).get(projectId, origin)?.n ?? 0, () => {
      const move = "SET project_id = ?, origin = NULL WHERE project_id = ? AND origin = ?";
      for (const table of TABLES) db.query(`UPDATE ${table} ${move}`).run(project.id, projectId, origin);
    });
    settleAfterMove(db, projectId, project.id);
    return project;
  });
}

/** After rows have moved between two projects: what a memory in one superseded in the other is current again. */
export function settleAfterMove(db: Db, oneId: number, otherId: number): void {
  db.query(
    `UPDATE memories SET superseded_at = NULL, superseded_by = NULL
     WHERE project_id IN (?, ?) AND superseded_by IS NOT NULL
       AND project_id != (SELECT project_id FROM memories s WHERE s.id = memories.superseded_by)`,
  ).run(oneId, otherId);
  for (const id of [oneId, otherId]) settleSubjects(db, id);
}

/** What is needed to find the project of history that comes from elsewhere. */
import type { Db } from "../store/database.ts";
import type { Project } from "./projects.ts";

/** The keys that mean something on another device. */
export function listPortableKeys(db: Db, projectId: number): string[] {
  const sql = "SELECT key FROM project_keys WHERE project_id = ? AND key NOT LIKE 'inode:%' LIMIT 100";
  return db.query(sql).values(projectId).flat() as string[];
}

/** A project that an earlier import made from a record without keys, found by its name and folder. */
export function findKeylessProject(db: Db, { name, root }: Pick<Project, "name" | "root">): Project | undefined {
  const sql = `SELECT * FROM projects WHERE name = ? AND root IS ? AND remote IS NULL AND merged_as IS NULL
    AND id NOT IN (SELECT project_id FROM project_keys WHERE key NOT LIKE 'inode:%')`;
  return db.query<Project, [string, string | null]>(sql).get(name, root) ?? undefined;
}

/** Keys that another project has stay with it. */
export function addFreeKeys(db: Db, projectId: number, keys: string[]): void {
  for (const key of keys)
    db.query("INSERT OR IGNORE INTO project_keys (key, project_id) VALUES (?, ?)").run(key, projectId);
}

/** The project in which hooks or a transcript have recorded this session. */
export function findJournaledProject(db: Db, host: string, ref: string): Project | undefined {
  const sql = `SELECT p.* FROM sessions s JOIN turns t ON t.session_id = s.id JOIN projects p ON p.id = t.project_id
    WHERE s.ref = ? AND s.host = ? ORDER BY t.started_at LIMIT 1`;
  return db.query<Project, [string, string]>(sql).get(ref, host) ?? undefined;
}

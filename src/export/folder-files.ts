import type { Db } from "../store/database.ts";

export interface Activity {
  id: number;
  time: number;
  type: string;
  title: string;
  files: string;
}

/** The user's own newest current observations that name a file, newest first. */
export function recentActivity(db: Db, projectId: number, limit: number): Activity[] {
  const sql = `SELECT id, time, type, title, files FROM memories INDEXED BY memories_current
    WHERE project_id = ? AND kind = 'observation' AND kind != 'passage' AND superseded_at IS NULL
    AND files != '[]' AND provenance != 'teammate' ORDER BY time DESC LIMIT ?`;
  return db.query<Activity, [number, number]>(sql).all(projectId, limit);
}

/** The files that hold a block, and whether `mem` created each. */
export function folderFiles(db: Db): Map<string, boolean> {
  const rows = db.query<{ path: string; created: number }, []>("SELECT path, created FROM folder_files").all();
  return new Map(rows.map(({ path, created }) => [path, created > 0]));
}

export function trackFolderFile(db: Db, path: string, created: boolean): void {
  db.query("INSERT OR IGNORE INTO folder_files VALUES (?, ?)").run(path, created);
}

export function untrackFolderFile(db: Db, path: string): void {
  db.query("DELETE FROM folder_files WHERE path = ?").run(path);
}

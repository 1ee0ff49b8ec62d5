/** Where files and symbols went. Hooks read this, so git is not run here: `follow.ts` fills the table. */
import type { Db } from "../store/database.ts";

/** `until` is when the file left that name. What was recorded under it later is about another file. */
export type EarlierName = { path: string; until: number };

/**
 * The names that a file had before, newest first. With a symbol's hash, also the files that the symbol moved out of.
 * @example earlierNames(db, project.id, "src/cart/total.ts") // [{ path: "src/total.ts", until: 1767225600000 }]
 */
export function earlierNames(db: Db, projectId: number, path: string, symbol = ""): EarlierName[] {
  const sql = `SELECT old AS path, time AS until FROM renames INDEXED BY renames_by_new
    WHERE project_id = ? AND new = ? AND symbol IN ('', ?) ORDER BY time DESC`;
  return db.query<EarlierName, [number, string, string]>(sql).all(projectId, path, symbol);
}

/** The reverse of `earlierNames`, newest first. A checkout has whichever of them its branch has reached. */
export function laterNames(db: Db, projectId: number, path: string, symbol = ""): string[] {
  const sql =
    "SELECT new FROM renames WHERE project_id = ? AND old = ? AND symbol IN ('', ?) ORDER BY symbol DESC, time DESC";
  return db.query(sql).values(projectId, path, symbol).flat().map(String);
}

export function saveRename(db: Db, projectId: number, from: string, to: string, time: number, symbol = ""): void {
  db.query(
    `INSERT OR IGNORE INTO renames SELECT ?1, old, symbol, ?3, time FROM (SELECT ?2 AS old, ?5 AS symbol, ?4 AS time
       UNION ALL SELECT old, max(symbol, ?5), time FROM renames INDEXED BY renames_by_new
       WHERE project_id = ?1 AND new = ?2 AND time <= ?4 AND (?5 = '' OR symbol IN ('', ?5))) WHERE old != ?3`,
  ).run(projectId, from, to, time, symbol);
}

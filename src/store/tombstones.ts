/** A tombstone is a hash that names what was forgotten, so that no later session, import or sync brings it back. */
import { hashParts } from "../core/text.ts";
import { type Db, hasRow, IN_LIST, run, selectColumn, selectValue } from "./database.ts";

/** A session's tombstone covers what happened in it up to the tombstone's time. */
export function sessionKey(host: string, ref: string): string {
  return hashParts("session", host, ref);
}

/**
 * The tombstone keys of something in one project, such as a fact's fingerprint. Every device makes the same keys.
 * A new tombstone uses the first. The others match tombstones from before the project had its present remote.
 */
export function keysInProject(db: Db, projectId: number, what: string | number): string[] {
  const sql = `SELECT remote FROM projects WHERE id = ?1 AND remote NOT NULL
    UNION ALL SELECT name FROM projects WHERE id = ?1
    UNION ALL SELECT substr(key, 8) FROM project_keys WHERE project_id = ?1 AND substr(key, 1, 7) IN ('remote:', 'former:')`;
  return selectColumn<string>(db, sql, projectId).map((name) => hashParts("in project", name, String(what)));
}

/** When what the key names was forgotten, if it was. */
export function findTombstoneTime(db: Db, key: string): number | undefined {
  return selectValue(db, "SELECT time FROM tombstones WHERE key = ?", key);
}

/** When the user last forgot this fact, if they did. */
export function findFactTombstoneTime(db: Db, projectId: number, fingerprint: number): number | undefined {
  if (!hasRow(db, "SELECT 1 FROM tombstones")) return undefined;
  const keys = keysInProject(db, projectId, fingerprint);
  return selectValue(db, `SELECT max(time) FROM tombstones WHERE key ${IN_LIST}`, keys);
}

export function addTombstone(db: Db, key: string, time: number): void {
  run(db, "INSERT INTO tombstones VALUES (?1, ?2) ON CONFLICT DO UPDATE SET time = max(time, ?2)", key, time);
}

/** Whether what happened in a session at this time was forgotten with the session. */
export function isForgottenWithSession(db: Db, host: string, ref: string, time: number): boolean {
  return time <= (findTombstoneTime(db, sessionKey(host, ref)) ?? -1);
}

/** What was forgotten, by a digest that names it, so that no later session, import or sync brings it back. */

import { hashParts } from "../core/text.ts";
import type { Db } from "./database.ts";
import { selectColumn } from "./sql.ts";

/** A session's tombstone covers what happened in it up to the tombstone's time. */
export function sessionKey(host: string, ref: string): string {
  return hashParts("session", host, ref);
}

/**
 * The keys of something within one project, such as a fact's fingerprint, as every device spells them. The first is the
 * one to bury. The others are those that it had under an earlier remote, or none.
 */
export function keysInProject(db: Db, projectId: number, what: string | number): string[] {
  const sql = `SELECT remote FROM projects WHERE id = ?1 AND remote NOT NULL
    UNION ALL SELECT name FROM projects WHERE id = ?1
    UNION ALL SELECT substr(key, 8) FROM project_keys WHERE project_id = ?1 AND substr(key, 1, 7) IN ('remote:', 'former:')`;
  return selectColumn<string>(db, sql, projectId).map((name) => hashParts("in project", name, String(what)));
}

/** When the key was buried, if it was. */
export function findTombstoneTime(db: Db, key: string): number | undefined {
  return db.query<{ time: number }, [string]>("SELECT time FROM tombstones WHERE key = ?").get(key)?.time;
}

/** When the user last forgot this fact, if they did. */
export function findFactTombstoneTime(db: Db, projectId: number, fingerprint: number): number | undefined {
  if (!db.query("SELECT 1 FROM tombstones").get()) return undefined;
  const times = keysInProject(db, projectId, fingerprint).flatMap((key) => findTombstoneTime(db, key) ?? []);
  return times.length > 0 ? Math.max(...times) : undefined;
}

export function addTombstone(db: Db, key: string, time: number): void {
  const sql = "INSERT INTO tombstones VALUES (?, ?) ON CONFLICT DO UPDATE SET time = max(time, excluded.time)";
  db.query(sql).run(key, time);
}

/** Whether what happened in a session at this time was forgotten with the session. */
export function isForgottenWithSession(db: Db, host: string, ref: string, time: number): boolean {
  return time <= (findTombstoneTime(db, sessionKey(host, ref)) ?? -1);
}

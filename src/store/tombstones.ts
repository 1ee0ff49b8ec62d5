/** What was forgotten, by event key, global id or session key, so that no import or sync brings it back. */
import { digestOf } from "../core/text.ts";
import type { Db } from "./database.ts";

/** A session's tombstone covers what happened in it up to the tombstone's time. */
export function sessionKey(host: string, ref: string): string {
  return digestOf("session", host, ref);
}

/** When the key was buried, if it was. */
export function buriedAt(db: Db, key: string): number | undefined {
  return db.query<{ time: number }, [string]>("SELECT time FROM tombstones WHERE key = ?").get(key)?.time;
}

export function bury(db: Db, key: string, time: number): void {
  db.query("INSERT INTO tombstones VALUES (?, ?) ON CONFLICT DO UPDATE SET time = max(time, excluded.time)").run(
    key,
    time,
  );
}

/** Whether what happened in a session at this time was forgotten with the session. */
export function isBuriedInSession(db: Db, host: string, ref: string, time: number): boolean {
  return time <= (buriedAt(db, sessionKey(host, ref)) ?? -1);
}

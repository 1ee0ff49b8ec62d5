/** Memories that were forgotten on a device that had only a copy, while their events are on another. */
import { type Db, write } from "../store/database.ts";
import { forget } from "./forget.ts";

export interface Deletion {
  /** This device did not have the events that it was made from. */
  unsourced: number;
  projectId: number;
  sessionId: number | null;
  isSummary: number;
}

/** Where a deleted memory was. It is known only for what was deleted while there was a remote. */
export function deletionOf(db: Db, gid: string): Deletion | undefined {
  const sql = `SELECT unsourced, deleted_from AS projectId, deleted_session AS sessionId, deleted_summary_time NOT NULL AS isSummary
    FROM versions WHERE gid = ? AND deleted_from IS NOT NULL`;
  return db.query<Deletion, [string]>(sql).get(gid) ?? undefined;
}

/** These were forgotten where their events are, so that passing the tombstones on asks for nothing more. */
export function markSourced(db: Db, gids: string[]): void {
  db.query("UPDATE versions SET unsourced = 0 WHERE gid IN (SELECT value FROM json_each(?))").run(JSON.stringify(gids));
}

/** When nothing is left of the session that it was in, the time that the session's last summary reached. */
export function emptiedUntil(db: Db, { sessionId, projectId }: Deletion): number | undefined {
  const sql = `SELECT max(deleted_summary_time) AS time FROM versions
    WHERE deleted_session = ?1 AND deleted_from = ?2 AND deleted_summary_time IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM memories WHERE session_id = ?1 AND +project_id = ?2)`;
  return db.query<{ time: number | null }, [number | null, number]>(sql).get(sessionId, projectId)?.time ?? undefined;
}

export function sessionsOfEvents(db: Db, eventIds: number[]): number[] {
  const sql = `SELECT DISTINCT session_id FROM events e JOIN turns t ON t.id = e.turn_id
    WHERE e.id IN (SELECT value FROM json_each(?))`;
  return db.query(sql).values(JSON.stringify(eventIds)).flat() as number[];
}

/** Notes what a session has now, before it is distilled again. With `summary`, it is to get no new summary either. */
export function startRemaking(db: Db, sessionId: number, summary: boolean): void {
  db.query(
    `INSERT INTO remaking SELECT ?1, (SELECT coalesce(max(id), 0) FROM memories), coalesce(max(time), 0), ?2
     FROM memories WHERE session_id = ?1 ON CONFLICT DO UPDATE SET summary = summary OR ?2`,
  ).run(sessionId, summary);
}

export function isRemaking(db: Db): boolean {
  return db.query("SELECT 1 FROM remaking").get() !== null;
}

/** What distilling made in place of the forgotten memories may say the same again, and the user has not seen it. */
export function forgetRemade(db: Db): void {
  const sql = `SELECT m.id FROM remaking r CROSS JOIN memories m ON m.session_id = r.session_id AND m.time <= r.until
    WHERE m.id > r.after_id AND m.observer = 'builtin' AND m.device = (SELECT value ->> '$' FROM state WHERE key = 'device')
      AND (m.kind = 'observation' OR (m.kind = 'summary' AND r.summary))
      AND NOT EXISTS (SELECT 1 FROM versions WHERE gid = m.gid AND deleted_from NOT NULL)`;
  write(db, () => {
    const memories = db.query(sql).values().flat() as number[];
    forget(db, { memories, events: [], sessions: [], named: memories });
    db.query("DELETE FROM remaking").run();
  });
}

/** A file as a turn's latest edit left it, kept only until the drain has made citations from it. */
import type { Db } from "../store/database.ts";

export interface Snapshot {
  turnId: number;
  eventId: number;
  path: string;
  /** Of the text before it was scrubbed. */
  fileHash: string;
  /** Scrubbed. Null for a file that is too large to copy in a hook, or that has private text. */
  text: string | null;
}

export function saveSnapshot(db: Db, { turnId, path, eventId, fileHash, text }: Snapshot): void {
  db.query("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?)").run(turnId, path, eventId, fileHash, text);
}

export function readSnapshot(db: Db, turnId: number, path: string): Snapshot | undefined {
  const sql = `SELECT turn_id AS turnId, event_id AS eventId, path, file_hash AS fileHash, text FROM snapshots
    WHERE turn_id = ? AND path = ?`;
  return db.query<Snapshot, [number, string]>(sql).get(turnId, path) ?? undefined;
}

/** Those that a hook has taken since `eventId` stay. */
export function dropSnapshots(db: Db, turnId: number, eventId: number): void {
  db.query("DELETE FROM snapshots WHERE turn_id = ? AND event_id <= ?").run(turnId, eventId);
}

/** Turns whose snapshots are still there although the turn is done, as when an edit arrived while it was distilled. */
export function listUncitedTurns(db: Db): number[] {
  const sql = "SELECT DISTINCT turn_id FROM snapshots JOIN turns t ON t.id = turn_id WHERE t.pending = 0";
  return db.query(sql).values().flat().map(Number);
}

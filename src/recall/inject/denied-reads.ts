import { digestOf } from "../../core/text.ts";
import type { Db } from "../../store/database.ts";
import type { Window } from "./shown.ts";

export function wasDenied(db: Db, { sessionId, agent }: Window, file: string): boolean {
  const sql = "SELECT 1 FROM denied_reads WHERE session_id = ? AND agent = ? AND file = ?";
  return db.query(sql).get(sessionId, agent, digestOf(file)) !== null;
}

/** False when another hook recorded it first. */
export function noteDenied(db: Db, { sessionId, agent }: Window, file: string): boolean {
  const sql = "INSERT OR IGNORE INTO denied_reads VALUES (?, ?, ?)";
  return db.query(sql).run(sessionId, agent, digestOf(file)).changes > 0;
}

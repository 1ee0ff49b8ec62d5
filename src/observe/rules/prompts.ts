/** What the attending user said in a project, as the journal has it. */
import type { Db } from "../../store/database.ts";
import { type EventRow, toEvent } from "../../store/turns.ts";

export interface Prompt {
  eventId: number;
  key: string;
  text: string;
  time: number;
  sessionId: number;
  /** The host's id for the session. */
  session: string;
}

/** The prompts of a project's latest turns, oldest first. */
export function recentPrompts(db: Db, projectId: number, turns: number): Prompt[] {
  const sql = `SELECT e.*, s.id AS sessionId, s.ref AS session
    FROM (SELECT id, session_id FROM turns WHERE project_id = ? AND NOT rolled_back ORDER BY started_at DESC LIMIT ?) t
    CROSS JOIN sessions s ON s.id = t.session_id CROSS JOIN whole_events e ON e.turn_id = t.id
    WHERE s.attended AND e.kind = 'prompt' AND e.agent IS NULL ORDER BY e.time, e.id`;
  const rows = db.query<EventRow & Pick<Prompt, "sessionId" | "session">, [number, number]>(sql).all(projectId, turns);
  return rows.map((row) => {
    const { id, key, text, time } = toEvent(row);
    return { eventId: id, key, text, time, sessionId: row.sessionId, session: row.session };
  });
}

/** What the attending user said in a project, as the journal has it. */
import { type Event, readAnswers } from "../../core/event.ts";
import { splitMessage } from "../../core/speakers.ts";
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

/** A prompt, or answers that the user typed. An option that they picked is the agent's wording. */
export function typedWords(event: Event): string {
  if (event.agent) return "";
  if (event.kind === "prompt") return splitMessage(event.text).typed;
  return readAnswers(event)
    .flatMap(({ answer, typed }) => (typed ? answer : []))
    .join("\n");
}

/** What was typed in a project's latest turns up to a time, oldest first. */
export function recentPrompts(db: Db, projectId: number, turns: number, until = Date.now()): Prompt[] {
  const sql = `SELECT e.*, s.id AS sessionId, s.ref AS session FROM (
      SELECT id, session_id FROM turns WHERE project_id = ?1 AND started_at <= ?3 AND NOT rolled_back
      ORDER BY started_at DESC LIMIT ?2
    ) t CROSS JOIN sessions s ON s.id = t.session_id CROSS JOIN events stored ON stored.turn_id = t.id
    CROSS JOIN whole_events e ON e.id = stored.id
    WHERE s.attended AND stored.time <= ?3 AND (stored.kind = 'prompt' OR stored.call ->> 'action' = 'ask')
    ORDER BY stored.time, stored.id`;
  const rows = db.query<EventRow & Pick<Prompt, "sessionId" | "session">, number[]>(sql).all(projectId, turns, until);
  return rows.map((row) => {
    const { id, key, time, sessionId, session } = row;
    return { eventId: id, key, text: typedWords(toEvent(row)), time, sessionId, session };
  });
}

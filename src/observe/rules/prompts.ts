/** What the user typed in a project, as the journal has it. Sessions that nobody attends do not count. */
import { type Event, readAnswers } from "../../core/event.ts";
import { splitMessage } from "../../core/speakers.ts";
import { type Db, selectRows } from "../../store/database.ts";
import { type EventRow, type StoredEvent, toEvent } from "../../store/turns.ts";

const RECENT_TURNS = 400;

export interface Prompt extends Pick<StoredEvent, "id" | "key" | "text" | "time"> {
  sessionId: number;
  /** The host's id for the session. */
  session: string;
}

/** A prompt, or answers that the user typed. An option that they picked is the agent's wording. */
export function typedWords(event: Event): string {
  if (event.agent) return "";
  if (event.kind === "prompt") return splitMessage(event.text).typed;
  const answers = readAnswers(event).flatMap(({ answer, typed }) => (typed ? answer : []));
  return answers.join("\n");
}

/** What was typed in a project's latest turns up to a time, oldest first. */
export function recentPrompts(db: Db, projectId: number, until = Date.now()): Prompt[] {
  const sql = `SELECT e.*, s.id AS sessionId, s.ref AS session FROM (
      SELECT id, session_id FROM turns WHERE project_id = ?1 AND started_at <= ?2 AND NOT rolled_back
      ORDER BY started_at DESC LIMIT ${RECENT_TURNS}
    ) t CROSS JOIN sessions s ON s.id = t.session_id CROSS JOIN events stored ON stored.turn_id = t.id
    CROSS JOIN whole_events e ON e.id = stored.id
    WHERE s.attended AND stored.time <= ?2 AND (stored.kind = 'prompt' OR stored.call ->> 'action' = 'ask')
    ORDER BY stored.time, stored.id`;
  const rows = selectRows<EventRow & Prompt>(db, sql, projectId, until);
  return rows.map((row) => ({ ...row, text: typedWords(toEvent(row)) }));
}

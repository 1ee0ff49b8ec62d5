/** What a project holds to be current, for an observer to tell which of it a turn settles. */
import type { Db } from "../../store/database.ts";
import type { TurnRow } from "../../store/turns.ts";

const OPEN_ROWS = 200;

export interface Open {
  subject: string;
  title: string;
  /** 1 when it is from the session of the turn at hand. */
  own: number;
}

/** The current memories whose subjects are of one kind, such as `todo`. */
export type OpenOf = (kind: string) => Open[];

/** The newest from before the turn, without teammates'. */
export function openBefore(db: Db, turn: TurnRow): OpenOf {
  const sql = `SELECT subject, title, session_id IS ?2 AS own FROM memories INDEXED BY memories_by_subject
    WHERE project_id = ?1 AND subject > ?3 || ':' AND subject < ?3 || ';' AND time < ?4
    AND superseded_at IS NULL AND author IS NULL ORDER BY time DESC LIMIT ${OPEN_ROWS}`;
  return (kind) =>
    db.query<Open, [number, number, string, number]>(sql).all(turn.projectId, turn.sessionId, kind, turn.startedAt);
}

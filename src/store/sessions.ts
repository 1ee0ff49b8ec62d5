import { type Db, hasRow, run, selectRow, selectRows } from "./database.ts";

export interface Session {
  id: number;
  host: string;
  /** The host's id for it. */
  ref: string;
  /** The project that it last worked in, and the top of that checkout. */
  projectId: number | null;
  root: string | null;
  startedAt: number;
  endedAt: number | null;
  /** When a hook last reported anything; null for a session that was only imported. */
  hookedAt: number | null;
  briefedAt: number | null;
  /** 0 for a run that no person attends, such as `claude -p` in a script. */
  attended: number;
  /** When its own context window was last compacted. */
  compactedAt: number | null;
  transcript: string | null;
  /** Where the next reading of the transcript starts. */
  transcriptOffset: number;
}

/** How long a silent session in mid-turn counts as running. After that, it was killed or has hit a limit. */
export const RUNNING_MS = 600_000;
const COLUMNS = `id, host, ref, project_id AS projectId, root, started_at AS startedAt, ended_at AS endedAt,
  hooked_at AS hookedAt, briefed_at AS briefedAt, attended, compacted_at AS compactedAt, transcript, transcript_offset AS transcriptOffset`;

export function findSession(db: Db, host: string, ref: string): Session | undefined {
  return selectRow(db, `SELECT ${COLUMNS} FROM sessions WHERE ref = ? AND host = ?`, ref, host);
}

export function sessionById(db: Db, id: number): Session | undefined {
  return selectRow(db, `SELECT ${COLUMNS} FROM sessions WHERE id = ?`, id);
}

export function ensureSession(db: Db, host: string, ref: string, time: number): Session {
  const insert = `INSERT INTO sessions (host, ref, started_at) VALUES (?, ?, ?) RETURNING ${COLUMNS}`;
  return findSession(db, host, ref) ?? (selectRow(db, insert, host, ref, time) as Session);
}

/** A change marks the session's turns as pending, so that they are distilled again. */
export function setAttended(db: Db, id: number, attended: boolean): void {
  const { changes } = run(db, "UPDATE sessions SET attended = ?1 WHERE id = ?2 AND attended != ?1", attended, id);
  if (changes > 0) run(db, "UPDATE turns SET pending = max(pending, 1) WHERE session_id = ?", id);
}

/**
 * Records whether a person sent the prompt of this turn. A session is unattended until a person sends one.
 * Returns false for a script's prompt in a session that a person has already prompted.
 */
export function recordAttendance(db: Db, session: Session, turnRef: string, attended: boolean | undefined): boolean {
  if (attended === undefined || attended === Boolean(session.attended)) return true;
  const others = "SELECT 1 FROM turns WHERE session_id = ? AND ref != ? AND opening NOTNULL";
  if (!attended && hasRow(db, others, session.id, turnRef)) return false;
  setAttended(db, session.id, attended);
  return true;
}

/** A host reports a compaction's summary after the session has restarted. Within this time, the two count as one. */
const SUMMARY_DELAY_MS = 60_000;

export function recordCompaction(db: Db, id: number, time: number, isSummary: boolean): void {
  const sql = "UPDATE sessions SET compacted_at = ?1 WHERE id = ?2 AND coalesce(compacted_at, 0) < ?1 - ?3";
  run(db, sql, time, id, isSummary ? SUMMARY_DELAY_MS : 0);
}

/** Codex fires no hook when the user rolls a turn back, so its transcript is watched this long after the last hook. */
const ROLLBACK_WATCH_MS = 3_600_000;

/** Sessions with a known transcript that may hold something that their hooks did not report. */
export function sessionsToBackfill(db: Db): Session[] {
  const sql = `SELECT ${COLUMNS} FROM sessions WHERE transcript IS NOT NULL AND (
    id IN (SELECT session_id FROM turns WHERE pending > 0 AND NOT imported) OR host = 'codex' AND attended AND hooked_at > ?)`;
  return selectRows(db, sql, Date.now() - ROLLBACK_WATCH_MS);
}

export function findSessionsByPrefix(db: Db, typed: string): Session[] {
  const sql = `SELECT ${COLUMNS} FROM sessions WHERE ref >= ?1 AND ref < ?1 || char(1114111)`;
  const sessions = selectRows<Session>(db, sql, typed);
  return sessions.some(({ ref }) => ref === typed) ? sessions.filter(({ ref }) => ref === typed) : sessions;
}

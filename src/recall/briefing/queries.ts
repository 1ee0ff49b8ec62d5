/** The briefing's reads. Each is bounded, so a briefing costs the same however large the store grows. */
import { BUILTIN } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import type { Db } from "../../store/database.ts";
import { selectMemories } from "../../store/memories.ts";
import { LASTING } from "../../store/migrations/briefing.ts";
import type { Session } from "../../store/sessions.ts";

/** More than fit in the largest budget. */
const NOTE_ROWS = 500;
const LASTING_ROWS = 100;
const RECENT_ROWS = 100;
const COMMAND_ROWS = 40;
const SCANNED_ROWS = 1000;

export interface BriefingFilter {
  projectId: number;
  /** "" for all hosts. */
  host: string;
  types: string[];
  concepts: string[];
}

const OF_HOST = "(?2 = '' OR session_id IS NULL OR (SELECT host FROM sessions WHERE id = session_id) = ?2)";
const CURRENT = "kind != 'passage' AND superseded_at IS NULL";
const WORTH_TELLING = `weight >= 0.3 AND ${OF_HOST}
  AND (?3 = '[]' OR lower(type) IN (SELECT lower(value) FROM json_each(?3)))
  AND (?4 = '[]' OR EXISTS (SELECT 1 FROM json_each(lower(concepts)) WHERE value IN (SELECT lower(value) FROM json_each(?4))))`;

/** `ids` is a query that chooses them. */
export const selectNewestFirst = (db: Db, ids: string, ...params: (string | number | null)[]): Memory[] =>
  selectMemories(db, `m.id IN (${ids}) ORDER BY m.time DESC, m.id`, ...params);

/** Pins, and the notes that the user saved. */
export function listUserNotes(db: Db, { projectId, host }: BriefingFilter): Memory[] {
  const ids = `SELECT id FROM memories INDEXED BY memories_standing
    WHERE project_id = ?1 AND (pinned OR role IN ('rule', 'note')) AND superseded_at IS NULL AND role IS NOT 'rule'
    AND (pinned OR (provenance = 'user' AND ${OF_HOST})) ORDER BY pinned DESC, time DESC LIMIT ${NOTE_ROWS}`;
  return selectNewestFirst(db, ids, projectId, host);
}

/** The best facts that do not age, the latest commands, and the latest of the rest. */
export function listFacts(db: Db, { projectId, host, types, concepts }: BriefingFilter): Memory[] {
  const ids = `SELECT id FROM (SELECT id FROM memories INDEXED BY memories_lasting
      WHERE project_id = ?1 AND ${LASTING} AND ${WORTH_TELLING} ORDER BY weight DESC, time DESC LIMIT ${LASTING_ROWS})
    UNION ALL SELECT id FROM (SELECT id FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND role = 'command'
      AND ${CURRENT} AND ${WORTH_TELLING} ORDER BY time DESC LIMIT ${COMMAND_ROWS})
    UNION ALL SELECT id FROM (SELECT id FROM memories WHERE id IN (SELECT id FROM memories INDEXED BY memories_current
        WHERE project_id = ?1 AND kind = 'observation' AND ${CURRENT} AND weight >= 0.3 ORDER BY time DESC LIMIT ${SCANNED_ROWS})
      AND role IS NOT 'command' AND (observer != 'builtin' OR fields ->> 'proved') AND ${WORTH_TELLING}
      ORDER BY time DESC LIMIT ${RECENT_ROWS})`;
  return selectNewestFirst(db, ids, projectId, host, JSON.stringify(types), JSON.stringify(concepts));
}

/** After a compaction a session needs the values that it printed itself, even if one beside it has printed others since. */
export function withOwnValues(db: Db, projectId: number, { id, startedAt }: Session, facts: Memory[]): Memory[] {
  const ids = `SELECT id FROM (SELECT * FROM memories INDEXED BY memories_by_role WHERE project_id = ?1 AND role = 'value'
    AND time >= ?3 ORDER BY time DESC LIMIT ${COMMAND_ROWS}) own WHERE session_id = ?2 AND reason IS NULL AND (superseded_at IS NULL
      OR (SELECT observer = 'builtin' AND session_id != ?2 FROM memories WHERE id = own.superseded_by))`;
  const printed = selectNewestFirst(db, ids, projectId, id, startedAt);
  const latest = printed.filter((value) => printed.find(({ subject }) => subject === value.subject) === value);
  const older = facts.filter(
    ({ role, time, observer }) => role !== "value" || observer !== BUILTIN || time < startedAt,
  );
  return [...latest.map((value) => ({ ...value, status: "current" as const, supersededAt: null })), ...older];
}

/** In how many sessions each built-in command and answer was seen, as far as its latest evidence shows. */
export function countSessions(db: Db, facts: Memory[]): Map<number, number> {
  const ids = facts.flatMap(({ id, role, observer }) =>
    observer === BUILTIN && /command|decision/.test(role ?? "") ? id : [],
  );
  const sql = `SELECT value, (SELECT count(DISTINCT t.session_id) FROM
      (SELECT event_id FROM evidence WHERE memory_id = value ORDER BY event_id DESC LIMIT 12)
      CROSS JOIN events e ON e.id = event_id CROSS JOIN turns t ON t.id = e.turn_id) FROM json_each(?)`;
  return new Map(ids.length > 0 ? (db.query(sql).values(JSON.stringify(ids)) as [number, number][]) : []);
}

export interface PastSession {
  /** Its summary's. */
  id: number;
  sessionId: number | null;
  time: number;
  branch: string | null;
  attended: number;
  /** Below 0.3 when nothing of substance happened in it. */
  weight: number;
  /** 0 when no end was reported. */
  endedAt: number;
}

/** The reader's own sessions that have a summary, newest first. A teammate's are left out. */
export function listSessions(db: Db, projectId: number, host: string): PastSession[] {
  const sql = `SELECT m.id, session_id AS sessionId, time, branch, weight, coalesce(attended, 1) AS attended, coalesce(ended_at, 0) AS endedAt
    FROM memories m INDEXED BY memories_current LEFT JOIN sessions s ON s.id = session_id
    WHERE m.project_id = ?1 AND kind = 'summary' AND ${CURRENT} AND provenance != 'teammate' AND (?2 = '' OR host = ?2)
    ORDER BY time DESC LIMIT 120`;
  return db.query<PastSession, [number, string]>(sql).all(projectId, host);
}

/** The agent's last words in a session, within one project. */
export function lastReply(db: Db, sessionId: number, projectId: number): string | undefined {
  const sql = `SELECT e.text FROM turns t JOIN whole_events e ON e.turn_id = t.id
    WHERE t.session_id = ? AND +t.project_id = ? AND e.kind = 'reply' ORDER BY t.started_at DESC, e.time DESC LIMIT 1`;
  return db.query<{ text: string }, [number, number]>(sql).get(sessionId, projectId)?.text;
}

/** As `formatMinute`, but through SQLite, since JavaScript takes over a millisecond to load its time zones. */
export function formatLocalTime(db: Db, time: number): string {
  return String(db.query("SELECT strftime('%Y-%m-%d %H:%M', ? / 1000, 'unixepoch', 'localtime')").values(time)[0]);
}

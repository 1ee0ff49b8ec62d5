/** The briefing's reads. Each is bounded, so a briefing costs the same however large the store grows. */
import type { Memory } from "../../core/memory.ts";
import type { Db } from "../../store/database.ts";
import { type MemoryRow, SELECT_MEMORIES, toMemory } from "../../store/memories.ts";

const STANDING_ROWS = 60;
const RECENT_ROWS = 1000;
const COMMAND_ROWS = 200;

export interface BriefingFilter {
  projectId: number;
  /** "" for all hosts. */
  host: string;
  types: string[];
  concepts: string[];
}

const OF_HOST = "(?2 = '' OR m.session_id IS NULL OR (SELECT host FROM sessions WHERE id = m.session_id) = ?2)";
const CURRENT = "m.kind != 'passage' AND m.superseded_at IS NULL";

/** Pins, then the user's own instructions and notes, newest first. */
export function standingMemories(db: Db, { projectId, host }: BriefingFilter): Memory[] {
  const sql = `${SELECT_MEMORIES} WHERE m.id IN (SELECT id FROM memories m INDEXED BY memories_standing
    WHERE project_id = ?1 AND (pinned OR role IN ('rule', 'note')) AND superseded_at IS NULL
    AND (pinned OR (provenance = 'user' AND ${OF_HOST}))
    ORDER BY pinned DESC, time DESC LIMIT ${STANDING_ROWS}) ORDER BY m.pinned DESC, m.time DESC`;
  return db.query<MemoryRow, [number, string]>(sql).all(projectId, host).map(toMemory);
}

export function recentSummaries(db: Db, { projectId, host }: BriefingFilter, limit: number): Memory[] {
  const sql = `${SELECT_MEMORIES} WHERE m.id IN (SELECT id FROM memories m INDEXED BY memories_current
    WHERE project_id = ?1 AND kind = 'summary' AND ${CURRENT} AND ${OF_HOST} ORDER BY time DESC LIMIT ?3) ORDER BY m.time DESC`;
  return db.query<MemoryRow, [number, string, number]>(sql).all(projectId, host, limit).map(toMemory);
}

/** How the project is tested, built and checked, however long ago that was seen. Newest first. */
export function knownCommands(db: Db, { projectId, host }: BriefingFilter, limit: number): Memory[] {
  const sql = `${SELECT_MEMORIES} WHERE m.id IN (SELECT id FROM memories m WHERE id IN (
      SELECT id FROM memories INDEXED BY memories_by_subject
      WHERE project_id = ?1 AND subject > 'command:' AND subject < 'command;' LIMIT ${COMMAND_ROWS})
    AND superseded_at IS NULL AND weight >= 0.5 AND ${OF_HOST} ORDER BY time DESC LIMIT ?3) ORDER BY m.time DESC`;
  return db.query<MemoryRow, [number, string, number]>(sql).all(projectId, host, limit).map(toMemory);
}

export interface Glimpse {
  id: number;
  sessionId: number | null;
  time: number;
  weight: number;
}

/** The newest current observations, with just enough of each to choose among them. */
export function recentObservations(db: Db, { projectId, host, types, concepts }: BriefingFilter): Glimpse[] {
  const wanted = "(SELECT lower(value) FROM json_each(?3, ";
  const sql = `SELECT id, session_id AS sessionId, time, weight FROM memories m INDEXED BY memories_current
    WHERE project_id = ?1 AND kind = 'observation' AND ${CURRENT} AND ${OF_HOST} AND ?3 NOT NULL
    ${types.length > 0 ? `AND lower(type) IN ${wanted}'$.types'))` : ""}
    ${concepts.length > 0 ? `AND EXISTS (SELECT 1 FROM json_each(concepts) c WHERE lower(c.value) IN ${wanted}'$.concepts')))` : ""}
    ORDER BY time DESC LIMIT ${RECENT_ROWS}`;
  return db.query<Glimpse, [number, string, string]>(sql).all(projectId, host, JSON.stringify({ types, concepts }));
}

/** The agent's last words in a session, within one project. */
export function lastReply(db: Db, sessionId: number, projectId: number): string | undefined {
  const sql = `SELECT e.text FROM turns t JOIN events e ON e.turn_id = t.id
    WHERE t.session_id = ? AND t.project_id = ? AND e.kind = 'reply' ORDER BY t.started_at DESC, e.time DESC LIMIT 1`;
  return db.query<{ text: string }, [number, number]>(sql).get(sessionId, projectId)?.text;
}

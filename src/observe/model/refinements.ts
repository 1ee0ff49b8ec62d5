/** Which turns a model may see, and how far it has seen them. */
import type { Memory } from "../../core/memory.ts";
import type { Db } from "../../store/database.ts";
import { type MemoryRow, SELECT_MEMORIES, toMemory } from "../../store/memories.ts";
import { TURN_COLUMNS, type TurnRow } from "../../store/turns.ts";

/** A turn that has failed this often is set aside. */
const MAX_FAILURES = 5;

export interface WaitingTurn extends TurnRow {
  /** The highest event id that a model has seen. */
  refinedTo: number;
  failures: number;
}

/** Turns of one project or of all, from a time on. */
export interface TurnScope {
  projectId?: number;
  since?: number;
}

const TURNS = `SELECT ${TURN_COLUMNS} FROM turns WHERE events > 0 AND NOT pruned`;
const UNSEEN = `SELECT t.*, r.refined_to AS refinedTo, r.failures, r.error AS lastError, r.asked_at
  FROM refinements r CROSS JOIN (${TURNS}) t ON t.id = r.turn_id WHERE t.distilledTo > r.refined_to`;
const UNASKED = `${TURNS} AND id NOT IN (SELECT turn_id FROM refinements)`;
const OLDEST_FIRST = "ORDER BY startedAt, id";

/** The distilled turns that have events for a model, without those that were set aside. */
export function waitingTurns(db: Db): WaitingTurn[] {
  return db.query<WaitingTurn, []>(`${UNSEEN} AND failures < ${MAX_FAILURES} ${OLDEST_FIRST}`).all();
}

/** Imported turns, and those from before a provider was chosen. */
export function unaskedTurns(db: Db, { projectId, since = 0 }: TurnScope): WaitingTurn[] {
  const sql = `SELECT *, 0 AS refinedTo, 0 AS failures FROM (${UNASKED})
    WHERE (?1 IS NULL OR projectId = ?1) AND lastAt >= ?2 ${OLDEST_FIRST}`;
  return db.query<WaitingTurn, [number | null, number]>(sql).all(projectId ?? null, since);
}

export function askFor(db: Db, turns: TurnRow[]): void {
  const sql = `INSERT OR IGNORE INTO refinements (turn_id, asked_at)
    SELECT t.id, ? FROM json_each(?) JOIN turns t ON t.id = value`;
  db.query(sql).run(Date.now(), JSON.stringify(turns.map(({ id }) => id)));
}

export function markRefined(db: Db, turnId: number, refinedTo: number): void {
  db.query("UPDATE refinements SET refined_to = ?, failures = 0, error = NULL WHERE turn_id = ?").run(
    refinedTo,
    turnId,
  );
}

export function markFailed(db: Db, turnId: number, error: string): void {
  db.query("UPDATE refinements SET failures = failures + 1, error = ? WHERE turn_id = ?").run(error, turnId);
}

export function retryFailed(db: Db): void {
  db.query("UPDATE refinements SET failures = 0, error = NULL WHERE failures > 0").run();
}

export interface RefineBacklog {
  waiting: number;
  /** Since when the first of them has waited. */
  since: number | null;
  setAside: number;
  setAsideFor: string | null;
  /** Turns that are refined only on request. */
  unasked: number;
}

export function refineBacklog(db: Db): RefineBacklog {
  const aside = `failures >= ${MAX_FAILURES}`;
  const sql = `SELECT count(*) FILTER (WHERE NOT ${aside}) AS waiting,
    min(max(lastAt, asked_at)) FILTER (WHERE NOT ${aside}) AS since,
    count(*) FILTER (WHERE ${aside}) AS setAside, max(lastError) FILTER (WHERE ${aside}) AS setAsideFor,
    (SELECT count(*) FROM (${UNASKED})) AS unasked FROM (${UNSEEN})`;
  return db.query(sql).get() as RefineBacklog;
}

/** Whether a model may see every turn of a session in a project, and so its summary. */
export function isWhollyAsked(db: Db, sessionId: number, projectId: number): boolean {
  const sql = `SELECT 1 FROM turns WHERE session_id = ? AND project_id = ? AND events > 0
    AND id NOT IN (SELECT turn_id FROM refinements)`;
  return db.query(sql).get(sessionId, projectId) === null;
}

const CURRENT = "m.kind = 'observation' AND m.superseded_at IS NULL";

/** The current observations of these turns, weightiest first. */
export function notesOfTurns(db: Db, turnIds: number[]): Memory[] {
  const sql = `${SELECT_MEMORIES} WHERE m.turn_id IN (SELECT value FROM json_each(?)) AND ${CURRENT}
    ORDER BY m.weight DESC, m.id`;
  return db.query<MemoryRow, [string]>(sql).all(JSON.stringify(turnIds)).map(toMemory);
}

/** The first of these memories that are observations from before a time, of turns that a model may see. */
export function earlierNotesAmong(db: Db, ids: number[], before: number, limit: number): Memory[] {
  const first = `SELECT m.id FROM json_each(?) listed CROSS JOIN memories m ON m.id = listed.value
    WHERE m.time < ? AND ${CURRENT} AND m.turn_id IN (SELECT turn_id FROM refinements) LIMIT ?`;
  return db
    .query<MemoryRow, [string, number, number]>(`${SELECT_MEMORIES} WHERE m.id IN (${first})`)
    .all(JSON.stringify(ids), before, limit)
    .map(toMemory);
}

/** Grows whenever anything is forgotten. */
export function forgottenCount(db: Db): number {
  return db.query<{ count: number }, []>("SELECT count(*) AS count FROM tombstones").get()?.count ?? 0;
}

/** The transcript of the host's most recently active session. */
export function latestTranscript(db: Db, host: string): string | undefined {
  const sql =
    "SELECT transcript FROM sessions WHERE host = ? AND transcript IS NOT NULL ORDER BY hooked_at DESC LIMIT 1";
  return db.query<{ transcript: string }, [string]>(sql).get(host)?.transcript;
}

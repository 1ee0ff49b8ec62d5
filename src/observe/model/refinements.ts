/** Which turns a model may see, and how far it has seen them. */
import type { Db } from "../../store/database.ts";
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

export function markRefined(db: Db, turnId: number, to: number): void {
  db.query("UPDATE refinements SET refined_to = ?, failures = 0, error = NULL WHERE turn_id = ?").run(to, turnId);
}

/** Returns how often it has failed now. */
export function markFailed(db: Db, turnId: number, error: string): number {
  const sql = "UPDATE refinements SET failures = failures + 1, error = ? WHERE turn_id = ? RETURNING failures";
  return db.query<{ failures: number }, [string, number]>(sql).get(error, turnId)?.failures ?? MAX_FAILURES;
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

/** The turns before this one in its session that a model may see, latest first. */
export function askedTurnsBefore(db: Db, { sessionId, projectId, startedAt }: TurnRow, limit: number): number[] {
  const sql = `SELECT id FROM turns WHERE session_id = ? AND +project_id = ? AND started_at < ? AND NOT rolled_back
    AND id IN (SELECT turn_id FROM refinements) ORDER BY started_at DESC LIMIT ?`;
  const rows = db.query<{ id: number }, number[]>(sql).all(sessionId, projectId, startedAt, limit);
  return rows.map(({ id }) => id);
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

/** The model observer's queue: which turns may be sent to a model, and up to which event each has been sent. */
import { plural } from "../../core/text.ts";
import { type Db, IN_LIST, run, selectColumn, selectRow, selectRows, selectValue } from "../../store/database.ts";
import { TURN_COLUMNS, type TurnRow } from "../../store/turns.ts";

/** A turn that has failed this often is set aside. */
const MAX_FAILURES = 5;

export interface WaitingTurn extends TurnRow {
  /** The highest event id that a model has seen. */
  refinedTo: number;
  failures: number;
}

const TURNS = `SELECT ${TURN_COLUMNS} FROM turns WHERE events > 0 AND NOT pruned`;
const UNREFINED = `SELECT t.*, r.refined_to AS refinedTo, r.failures, r.error AS lastError, r.asked_at
  FROM refinements r CROSS JOIN (${TURNS}) t ON t.id = r.turn_id WHERE t.distilledTo > r.refined_to`;
const WAITING = `${UNREFINED} AND failures < ${MAX_FAILURES}`;
const SET_ASIDE = `${UNREFINED} AND failures >= ${MAX_FAILURES}`;
const UNQUEUED = `${TURNS} AND id NOT IN (SELECT turn_id FROM refinements)`;

/** The queued turns that have events which no model has seen, without those that were set aside. */
export function waitingTurns(db: Db): WaitingTurn[] {
  return selectRows(db, `${WAITING} ORDER BY startedAt, id`);
}

/** The turns that are not queued: imported ones, and those from before a provider was chosen. */
export function unqueuedTurns(db: Db, { projectId, since = 0 }: { projectId?: number; since?: number }): WaitingTurn[] {
  const sql = `SELECT *, 0 AS refinedTo, 0 AS failures FROM (${UNQUEUED})
    WHERE (?1 IS NULL OR projectId = ?1) AND lastAt >= ?2 ORDER BY startedAt, id`;
  return selectRows(db, sql, projectId, since);
}

export function queueTurns(db: Db, turns: TurnRow[]): void {
  const ids = turns.map(({ id }) => id);
  const sql = `INSERT OR IGNORE INTO refinements (turn_id, asked_at) SELECT id, ? FROM turns WHERE id ${IN_LIST}`;
  run(db, sql, Date.now(), ids);
}

/** For a dry run: queues the turns in a temporary copy of the table, which only this connection sees, until disposed. */
export function pretendQueued(db: Db, turns: TurnRow[]): Disposable {
  db.run(`CREATE TEMP TABLE refinements (turn_id INTEGER PRIMARY KEY, refined_to DEFAULT 0, failures DEFAULT 0, error, asked_at);
    INSERT INTO temp.refinements SELECT * FROM main.refinements`);
  queueTurns(db, turns);
  return { [Symbol.dispose]: () => db.run("DROP TABLE temp.refinements") };
}

export function markRefined(db: Db, turnId: number, to: number): void {
  run(db, "UPDATE refinements SET refined_to = ?, failures = 0, error = NULL WHERE turn_id = ?", to, turnId);
}

/** Returns the turn's new count of failures. */
export function markFailed(db: Db, turnId: number, error: string): number {
  const sql = "UPDATE refinements SET failures = failures + 1, error = ? WHERE turn_id = ? RETURNING failures";
  return selectValue(db, sql, error, turnId) ?? MAX_FAILURES;
}

export function retryFailed(db: Db): void {
  run(db, "UPDATE refinements SET failures = 0, error = NULL WHERE failures > 0");
}

/** How many turns wait, and since when the first of them has. */
export function measureQueue(db: Db): { waiting: number; since: number | null } {
  const sql = `SELECT count(*) AS waiting, min(max(lastAt, asked_at)) AS since FROM (${WAITING})`;
  return selectRow(db, sql) ?? { waiting: 0, since: null };
}

/** A sentence on the turns that were set aside, and one on those that are not queued, each with the command to run. */
export function describeHeldTurns(db: Db): [setAside?: string, unasked?: string] {
  const errors = selectColumn<string>(db, `SELECT lastError FROM (${SET_ASIDE}) ORDER BY 1 DESC`);
  const unasked = selectValue(db, `SELECT count(*) FROM (${UNQUEUED})`) ?? 0;
  const failing = `${plural(errors.length, "turn")} set aside after failing again and again (${errors[0]}). To try again: mem refine --retry`;
  const earlier = `${plural(unasked, "turn")}, imported or from before a provider was chosen, will be refined only on request. To see the cost: mem refine --all-projects`;
  return [errors.length > 0 ? failing : undefined, unasked > 0 ? earlier : undefined];
}

/** The queued turns before this one in its session, latest first. */
export function queuedTurnsBefore(db: Db, { sessionId, projectId, startedAt }: TurnRow, limit: number): number[] {
  const sql = `SELECT id FROM turns WHERE session_id = ? AND +project_id = ? AND started_at < ? AND NOT rolled_back
    AND id IN (SELECT turn_id FROM refinements) ORDER BY started_at DESC LIMIT ?`;
  return selectColumn(db, sql, sessionId, projectId, startedAt, limit);
}

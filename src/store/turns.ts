import type { Call, Event } from "../core/event.ts";
import type { Summary } from "../core/memory.ts";
import { type Db, IN_LIST, type Param, run, selectRow, selectRows, selectValue } from "./database.ts";
import { JOINED } from "./migrations/passages.ts";

// In a query for one session, `+project_id` keeps SQLite from walking the index of the whole project instead.

/** A longer turn continues in another row, which bounds the work of distilling it again. */
export const TURN_EVENTS = 200;

const SUMMARISED_TURNS = 40;

export interface TurnRow {
  id: number;
  gid: string;
  sessionId: number;
  ref: string;
  projectId: number;
  /** Whether the turn was seen inside a repository. Until then, it moves to the first repository that it works in. */
  anchored: number;
  /** The name that it was filed under before its project was joined to another. */
  origin: string | null;
  /** The top of the checkout that its paths are relative to. */
  root: string | null;
  branch: string | null;
  imported: number;
  startedAt: number;
  lastAt: number;
  closed: number;
  /** 1 when the user took the turn back in their host. */
  rolledBack: number;
  events: number;
  /** How many events arrived or changed since it was last distilled. */
  pending: number;
  /** The highest id of an event that has been cut into passages. */
  distilledTo: number;
  /** Why distilling it failed. It is then set aside until `mem drain` is run by hand. */
  error: string | null;
}

export const TURN_COLUMNS = `id, gid, session_id AS sessionId, ref, project_id AS projectId, anchored, origin, root, branch,
  imported, started_at AS startedAt, last_at AS lastAt, closed, rolled_back AS rolledBack, events, pending, distilled_to AS distilledTo, error`;

/** `clauses` is the rest of the statement after `FROM turns`. */
export function selectTurns(db: Db, clauses: string, ...params: Param[]): TurnRow[] {
  return selectRows(db, `SELECT ${TURN_COLUMNS} FROM turns ${clauses}`, ...params);
}

export function turnById(db: Db, id: number): TurnRow | undefined {
  return selectTurns(db, "WHERE id = ?", id)[0];
}

/** The rows of one turn, oldest first: more than one when it outgrew the cap or worked in several repositories. */
export function turnParts(db: Db, sessionId: number, ref: string): TurnRow[] {
  return selectTurns(db, "INDEXED BY turns_by_ref WHERE session_id = ? AND ref = ? ORDER BY id", sessionId, ref);
}

/** The turn that a hook's event joins when its host names none. Ordered by id, since the clock may have jumped. */
export function latestTurn(db: Db, sessionId: number): TurnRow | undefined {
  return selectTurns(db, "WHERE session_id = ? ORDER BY imported, id DESC LIMIT 1", sessionId)[0];
}

/** Oldest first, without those that were set aside. */
export function pendingTurns(db: Db, limit: number): TurnRow[] {
  return selectTurns(db, "WHERE pending > 0 AND error IS NULL ORDER BY started_at LIMIT ?", limit);
}

/** Whether the turn before this one in its session still waits for the drain. */
export function hasPendingBefore(db: Db, id: number): boolean {
  const sql = `SELECT pending FROM turns WHERE session_id = (SELECT session_id FROM turns WHERE id = ?1)
    AND imported = 0 AND id < ?1 ORDER BY id DESC LIMIT 1`;
  return Boolean(selectValue(db, sql, id));
}

/** The newest turns of a project that the drain has not caught up with. */
export function listUndistilledTurns(db: Db, projectId: number, limit: number): TurnRow[] {
  const pending = "INDEXED BY turns_pending WHERE pending > 0 AND error IS NULL AND project_id = ?";
  return selectTurns(db, `${pending} ORDER BY started_at DESC LIMIT ?`, projectId, limit).reverse();
}

export interface StoredEvent extends Event {
  key: string;
}

/** A row of `whole_events`. */
export type EventRow = Omit<StoredEvent, "agent" | "call"> & { agent: string | null; call: string | null };

export function toEvent({ id, key, kind, time, text, agent, call }: EventRow): StoredEvent {
  return { id, key, kind, time, text, agent: agent ?? undefined, call: call ? (JSON.parse(call) as Call) : undefined };
}

export function readEvents(db: Db, turnId: number): StoredEvent[] {
  // The view `whole_events` joins the pieces twice. OFFSET keeps this subquery from being inlined, so it joins once.
  const sql = `SELECT id, key, kind, time, agent, iif(pieces IS NULL, text, substr(whole, coalesce(input_chars + 2, 1))) AS text,
      iif(pieces IS NULL, call, json_set(call, '$.input', substr(whole, 1, input_chars))) AS call
    FROM (SELECT *, ${JOINED} AS whole FROM events WHERE turn_id = ? LIMIT -1 OFFSET 0)`;
  const events = selectRows<EventRow>(db, sql, turnId).map(toEvent);
  events.sort((a, b) => a.time - b.time || a.id - b.id);
  // A hook and a transcript stamp the same prompt at slightly different moments, and it must still come first.
  const opening = events.findIndex((event) => event.kind === "prompt" || event.kind === "notice");
  return opening > 0 ? [...events.splice(opening, 1), ...events] : events;
}

/** The only safe way to change an event's text or input, since a distilled event shares them with its passages. */
export function rewriteEvent(db: Db, id: number, { text, call }: Pick<Event, "text" | "call">): void {
  run(db, "UPDATE events SET text = ?, call = ?, pieces = NULL WHERE id = ?", text, call, id);
}

export type PassageText = { id: number; text: string };

/** Saves space: replaces each part of an event that a passage holds with its id. `whole_events` puts the text back. */
export function moveTextToPassages(db: Db, { id, text, call }: Event, passages: PassageText[]): void {
  const whole = call ? `${call.input}\n${text}` : text;
  // SQLite's text functions stop at a NUL.
  if (passages.length === 0 || whole.includes("\0") || !whole.isWellFormed()) return;
  const pieces: (string | number)[] = [];
  let from = 0;
  for (const passage of passages) {
    const at = whole.indexOf(passage.text, from);
    if (at < 0) continue;
    pieces.push(whole.slice(from, at), passage.id);
    from = at + passage.text.length;
  }
  const sql = "UPDATE events SET text = '', call = ?, pieces = ?, input_chars = length(?) WHERE id = ?";
  run(db, sql, call && { ...call, input: "" }, [...pieces, whole.slice(from)].filter(Boolean), call?.input, id);
}

/**
 * Frees the space of text that moved to passages: setting the id makes SQLite reinsert the row, and merge pages.
 * Merging can leave copies of rows in a page's unused space, so it waits until the rows around have dropped their text.
 */
export function compactEvents(db: Db, turnIds: number[]): void {
  run(db, `UPDATE events SET id = id WHERE turn_id ${IN_LIST} AND pieces NOT NULL`, turnIds);
}

/** The events of the session's turn before this one. */
export function readPreviousEvents(db: Db, turn: TurnRow): StoredEvent[] {
  const sql = `SELECT id FROM turns WHERE session_id = ? AND +project_id = ? AND (started_at, id) < (?, ?) AND events > 0
    ORDER BY started_at DESC, id DESC LIMIT 1`;
  const before = selectValue(db, sql, turn.sessionId, turn.projectId, turn.startedAt, turn.id);
  return before ? readEvents(db, before) : [];
}

/** The summaries of a session's first turn in a project and of its last ones, oldest first. */
export function turnSummaries(db: Db, sessionId: number, projectId: number): { id: number; summary: Summary }[] {
  const turns =
    "SELECT id, started_at, summary FROM turns WHERE session_id = ?1 AND +project_id = ?2 AND summary NOT NULL";
  const sql = `SELECT * FROM (${turns} ORDER BY started_at, id LIMIT 1)
    UNION SELECT * FROM (${turns} ORDER BY started_at DESC, id DESC LIMIT ${SUMMARISED_TURNS}) ORDER BY started_at, id`;
  const rows = selectRows<{ id: number; summary: string }>(db, sql, sessionId, projectId);
  return rows.map(({ id, summary }) => ({ id, summary: JSON.parse(summary) as Summary }));
}

type Backlog = { events: number; since: number | null; setAside: number; lastError: string | null };

/** The events that wait for the drain, when the oldest of their turns was last active, and the turns that failed. */
export function backlog(db: Db): Backlog {
  const sql = `SELECT coalesce(sum(pending), 0) AS events, min(last_at) AS since, count(error) AS setAside,
    max(error) AS lastError FROM turns WHERE pending > 0`;
  return selectRow(db, sql) as Backlog;
}

import type { Call, Event, EventKind, Turn } from "../core/event.ts";
import type { Summary } from "../core/memory.ts";
import { type Db, IN_LIST } from "./database.ts";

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
  /** Whether it was seen inside a repository. Until then it moves to the first one that it works in. */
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
  /** The highest event id that has its passages. */
  distilledTo: number;
  /** Why it was set aside. */
  error: string | null;
}

export const TURN_COLUMNS = `id, gid, session_id AS sessionId, ref, project_id AS projectId, anchored, origin, root, branch,
  imported, started_at AS startedAt, last_at AS lastAt, closed, rolled_back AS rolledBack, events, pending, distilled_to AS distilledTo, error`;

export function turnById(db: Db, id: number): TurnRow | undefined {
  return db.query<TurnRow, [number]>(`SELECT ${TURN_COLUMNS} FROM turns WHERE id = ?`).get(id) ?? undefined;
}

/** The rows of one turn, oldest first: more than one when it outgrew the cap or worked in several repositories. */
export function turnParts(db: Db, sessionId: number, ref: string): TurnRow[] {
  const sql = `SELECT ${TURN_COLUMNS} FROM turns INDEXED BY turns_by_ref WHERE session_id = ? AND ref = ? ORDER BY id`;
  return db.query<TurnRow, [number, string]>(sql).all(sessionId, ref);
}

/** The turn that a hook's event joins when its host names none. It goes by arrival, since the clock may have jumped. */
export function latestTurn(db: Db, sessionId: number): TurnRow | undefined {
  const sql = `SELECT ${TURN_COLUMNS} FROM turns WHERE session_id = ? ORDER BY imported, id DESC LIMIT 1`;
  return db.query<TurnRow, [number]>(sql).get(sessionId) ?? undefined;
}

/** Oldest first, without those that were set aside. */
export function pendingTurns(db: Db, limit: number): TurnRow[] {
  const sql = `SELECT ${TURN_COLUMNS} FROM turns WHERE pending > 0 AND error IS NULL ORDER BY started_at LIMIT ?`;
  return db.query<TurnRow, [number]>(sql).all(limit);
}

/** Whether the turn before this one in its session still waits for the drain. */
export function hasPendingBefore(db: Db, id: number): boolean {
  const sql = `SELECT pending FROM turns WHERE session_id = (SELECT session_id FROM turns WHERE id = ?1)
    AND imported = 0 AND id < ?1 ORDER BY id DESC LIMIT 1`;
  return Boolean(db.query<{ pending: number }, [number]>(sql).get(id)?.pending);
}

/** The newest turns of a project that the drain has not caught up with. */
export function journalTail(db: Db, projectId: number, limit: number): TurnRow[] {
  const sql = `SELECT ${TURN_COLUMNS} FROM turns INDEXED BY turns_pending WHERE pending > 0 AND error IS NULL AND project_id = ?
    ORDER BY started_at DESC LIMIT ?`;
  return db.query<TurnRow, [number, number]>(sql).all(projectId, limit).reverse();
}

export interface StoredEvent extends Event {
  key: string;
}

export interface EventRow {
  id: number;
  key: string;
  kind: EventKind;
  time: number;
  agent: string | null;
  call: string | null;
  text: string;
}

export function toEvent({ id, key, kind, time, text, agent, call }: EventRow): StoredEvent {
  return { id, key, kind, time, text, agent: agent ?? undefined, call: call ? (JSON.parse(call) as Call) : undefined };
}

export function readEvents(db: Db, turnId: number): StoredEvent[] {
  // A hook and a transcript stamp the same prompt at slightly different moments, and it must still come first.
  const sql = "SELECT * FROM whole_events WHERE turn_id = ? ORDER BY time, id";
  const events = db.query<EventRow, [number]>(sql).all(turnId).map(toEvent);
  const opening = events.findIndex((event) => event.kind === "prompt" || event.kind === "notice");
  return opening > 0 ? [...events.splice(opening, 1), ...events] : events;
}

/** The only way to change an event's text or its call's input, since a distilled event shares them with its passages. */
export function rewriteEvent(db: Db, id: number, { text, call }: Pick<Event, "text" | "call">): void {
  const sql = "UPDATE events SET text = ?, call = ?, pieces = NULL WHERE id = ?";
  db.query(sql).run(text, call ? JSON.stringify(call) : null, id);
}

export type Held = { id: number; text: string };

/** Replaces each stretch of an event that one of its passages holds with that passage's id. `whole_events` joins them. */
export function shareText(db: Db, { id, text, call }: Event, passages: Held[]): void {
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
  db.query("UPDATE events SET text = '', call = ?, pieces = ?, input_chars = length(?) WHERE id = ?").run(
    call ? JSON.stringify({ ...call, input: "" }) : null,
    JSON.stringify([...pieces, whole.slice(from)].filter(Boolean)),
    call?.input ?? null,
    id,
  );
}

/**
 * Frees the pages that `shareText` emptied: setting the id makes SQLite delete and insert the row, and merge pages.
 * Merging can leave copies of rows in a page's unused space, so it waits until the rows around have dropped their text.
 */
export function compactEvents(db: Db, turnIds: number[]): void {
  db.query(`UPDATE events SET id = id WHERE turn_id ${IN_LIST} AND pieces NOT NULL`).run(JSON.stringify(turnIds));
}

export function loadTurn(db: Db, turn: TurnRow): Record<keyof Turn, StoredEvent[]> {
  const sql = `SELECT id FROM turns WHERE session_id = ? AND +project_id = ? AND (started_at, id) < (?, ?) AND events > 0
    ORDER BY started_at DESC, id DESC LIMIT 1`;
  const before = db.query<{ id: number }, number[]>(sql).get(turn.sessionId, turn.projectId, turn.startedAt, turn.id);
  return { events: readEvents(db, turn.id), previous: before ? readEvents(db, before.id) : [] };
}

export function markDistilled(db: Db, id: number, distilledTo: number, summary: Summary): void {
  const sql = "UPDATE turns SET pending = 0, distilled_to = ?, summary = ? WHERE id = ?";
  db.query(sql).run(distilledTo, JSON.stringify(summary), id);
}

export function setAside(db: Db, id: number, error: string): void {
  db.query("UPDATE turns SET error = ? WHERE id = ?").run(error, id);
}

export function retrySetAside(db: Db): void {
  db.query("UPDATE turns SET error = NULL WHERE pending > 0 AND error IS NOT NULL").run();
}

/** The summaries of a session's first turn in a project and of its last ones, oldest first. */
export function turnSummaries(db: Db, sessionId: number, projectId: number): { id: number; summary: Summary }[] {
  const turns =
    "SELECT id, started_at, summary FROM turns WHERE session_id = ?1 AND +project_id = ?2 AND summary IS NOT NULL";
  const sql = `SELECT * FROM (${turns} ORDER BY started_at, id LIMIT 1)
    UNION SELECT * FROM (${turns} ORDER BY started_at DESC, id DESC LIMIT ${SUMMARISED_TURNS}) ORDER BY started_at, id`;
  const rows = db.query<{ id: number; summary: string }, [number, number]>(sql).all(sessionId, projectId);
  return rows.map(({ id, summary }) => ({ id, summary: JSON.parse(summary) as Summary }));
}

export interface Backlog {
  events: number;
  /** When the oldest waiting turn last had an event. */
  since: number | null;
  setAside: number;
  lastError: string | null;
}

export function backlog(db: Db): Backlog {
  const sql = `SELECT coalesce(sum(pending), 0) AS events, min(last_at) AS since, count(error) AS setAside,
    max(error) AS lastError FROM turns WHERE pending > 0`;
  return db.query(sql).get() as Backlog;
}

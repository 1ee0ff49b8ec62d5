/** The journal and the tombstones as an export reads and restores them. */

import { hasEvent } from "../capture/journal.ts";
import type { Call } from "../core/event.ts";
import type { Memory, Summary } from "../core/memory.ts";
import type { Db } from "../store/database.ts";
import { isNarrow, type MemoryFilter, whereOf } from "../store/filter.ts";
import { buriedAt } from "../store/tombstones.ts";
import { type EventRow, toEvent } from "../store/turns.ts";
import type { RecordOf } from "./records.ts";

type ArchivedSession = Omit<RecordOf<"session">, "record">;
type ArchivedTurn = Omit<RecordOf<"turn">, "record">;
type ArchivedCitation = ArchivedTurn["events"][number]["citations"][number];

const CITED = ["path", "fileHash", "symbol", "digest", "shape", "name", "body"] as const;
const FLAGS = ["anchored", "imported", "closed", "pruned", "pending", "rolledBack", "erased"] as const;
const TEXTS = ["gid", "ref", "origin", "root", "branch", "opening", "lineage"] as const;
const COLUMNS = [...TEXTS, ...FLAGS];
const toColumn = (name: string): string => name.replace(/[A-Z]/g, "_$&").toLowerCase();

type Params = (string | number)[];

export function* gidsMatching(db: Db, filter: MemoryFilter, order: "id" | "time"): Generator<string> {
  const { sql, params } = whereOf(filter);
  const by = order === "id" ? "id" : "project_id, time, id";
  const rows = db.query<{ gid: string }, Params>(`SELECT gid FROM memories m WHERE ${sql} ORDER BY ${by}`);
  for (const { gid } of rows.iterate(...params)) yield gid;
}

export function allTombstones(db: Db): Iterable<{ key: string; time: number }> {
  return db.query<{ key: string; time: number }, []>("SELECT key, time FROM tombstones").iterate();
}

export function sessionsMatching(db: Db, filter: MemoryFilter): ArchivedSession[] {
  const { sql, params } = whereOf(filter);
  const all = !isNarrow(filter) && filter.projectId === undefined;
  const sessions = db.query<ArchivedSession, Params>(
    `SELECT host, ref, project_id AS project, root, started_at AS startedAt, ended_at AS endedAt, attended,
       compacted_at AS compactedAt FROM sessions ${all ? "" : `WHERE id IN (SELECT session_id FROM memories m WHERE ${sql})`} ORDER BY id`,
  );
  return sessions.all(...params).map((session) => ({ ...session, attended: Boolean(session.attended) }));
}

/** Each host's parser has its own order of fields, and equal stores should give equal files. */
function inOrder(call: Call): Call {
  return Object.fromEntries(Object.entries(call).sort(([a], [b]) => (a < b ? -1 : 1))) as Call;
}

/** Every turn of the filter's projects. A narrow filter gets just the events that are evidence for its memories. */
export function* turnsMatching(db: Db, filter: MemoryFilter): Generator<ArchivedTurn> {
  const { sql, params } = whereOf(filter);
  const cited = `SELECT event_id FROM evidence v JOIN memories m ON m.id = v.memory_id WHERE ${sql}`;
  const narrow = isNarrow(filter);
  const wanted = new Set(
    narrow
      ? db
          .query(cited)
          .values(...params)
          .flat()
      : [],
  );
  type Row = Omit<ArchivedTurn, "session" | "summary"> &
    Record<"id" | "distilledTo" | "refinedTo", number> & { session: string; summary: string | null };
  const turns = db.query<Row, Params>(
    `SELECT m.id, ${COLUMNS.map((name) => `m.${toColumn(name)} AS ${name}`)}, m.project_id AS project, m.started_at AS startedAt,
       m.last_at AS lastAt, m.distilled_to AS distilledTo, m.summary, json_object('host', s.host, 'ref', s.ref) AS session,
       coalesce((SELECT refined_to FROM refinements WHERE turn_id = m.id), 0) AS refinedTo
     FROM turns m JOIN sessions s ON s.id = m.session_id
     WHERE ${narrow ? `m.id IN (SELECT turn_id FROM events WHERE id IN (${cited}))` : sql} ORDER BY m.id`,
  );
  const citations = db.query<ArchivedCitation, [number]>(
    `SELECT ${CITED.map((name) => `${toColumn(name)} AS ${name}`)} FROM citations WHERE event_id = ? ORDER BY id`,
  );
  for (const { id, distilledTo, refinedTo, session, summary, ...turn } of turns.iterate(...params)) {
    const events = db
      .query<EventRow, [number]>("SELECT * FROM whole_events WHERE turn_id = ? ORDER BY id")
      .all(id)
      .filter((row) => !narrow || wanted.has(row.id))
      .map(toEvent)
      .map(({ id: at, ...event }) => ({
        ...event,
        call: event.call && inOrder(event.call),
        distilled: at <= distilledTo,
        refined: at <= refinedTo,
        citations: citations.all(at),
      }));
    for (const flag of FLAGS) turn[flag] = Boolean(turn[flag]);
    const parts = summary && !narrow ? (JSON.parse(summary) as Summary) : null;
    yield { ...turn, pending: turn.pending && !narrow, session: JSON.parse(session), summary: parts, events };
  }
}

/** The global id of a memory's turn, and the keys of its evidence. */
export function readSources(db: Db, { id, turnId }: Memory): Pick<RecordOf<"memory">, "turn" | "evidence"> {
  const keys = "SELECT key FROM evidence v JOIN events e ON e.id = v.event_id WHERE memory_id = ? ORDER BY e.id";
  const turn = db.query<{ gid: string }, [number | null]>("SELECT gid FROM turns WHERE id = ?").get(turnId);
  return { turn: turn?.gid ?? null, evidence: db.query(keys).values(id).flat() as string[] };
}

export function restoreSources(db: Db, memoryId: number, turnId: number | undefined, evidence: string[]): void {
  if (turnId) db.query("UPDATE memories SET turn_id = ? WHERE id = ? AND turn_id IS NULL").run(turnId, memoryId);
  for (const key of evidence)
    db.query("INSERT OR IGNORE INTO evidence SELECT ?, id FROM events WHERE key = ?").run(memoryId, key);
}

/** Fills in what the session does not know yet. Returns its id. */
export function restoreSession(
  db: Db,
  session: Omit<ArchivedSession, "attended" | "compactedAt"> & Partial<ArchivedSession>,
): number {
  const { host, ref, project, root, startedAt, endedAt, attended = true, compactedAt = null } = session;
  const sql = `INSERT INTO sessions (host, ref, project_id, root, started_at, ended_at, attended, compacted_at)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET project_id = coalesce(project_id, ?3),
    root = coalesce(root, ?4), started_at = min(started_at, ?5), attended = min(attended, ?7) RETURNING id`;
  return (db.query(sql).get(host, ref, project, root, startedAt, endedAt, attended, compactedAt) as { id: number }).id;
}

function insertTurn(db: Db, sessionId: number, turn: ArchivedTurn): number {
  const sql = `INSERT INTO turns (${COLUMNS.map(toColumn)}, summary, session_id, project_id, started_at, last_at)
    VALUES (${COLUMNS.map(() => "?")}, ?, ?, ?, ?, ?)`;
  const values = [...COLUMNS.map((column) => turn[column]), turn.summary && JSON.stringify(turn.summary)];
  return Number(db.query(sql).run(...values, sessionId, turn.project, turn.startedAt, turn.lastAt).lastInsertRowid);
}

/** Adds the events that are new. A turn that comes whole keeps its done marks; one that grew is distilled again. */
export function restoreTurn(db: Db, sessionId: number, turn: ArchivedTurn): { id: number; added: number } {
  const known = db
    .query<{ id: number }, [number, string, string]>(
      "SELECT id FROM turns WHERE session_id = ? AND ref = ? AND gid = ?",
    )
    .get(sessionId, turn.ref, turn.gid)?.id;
  // A turn's summary may repeat an event of it that has been forgotten here.
  const whole = turn.events.every(({ key }) => buriedAt(db, key) === undefined);
  const id = known ?? insertTurn(db, sessionId, whole ? turn : { ...turn, summary: null, erased: true });
  let [added, distilledTo, refinedTo] = [0, 0, 0];
  for (const { key, kind, time, agent, call, text, distilled, refined, citations } of turn.events) {
    if (hasEvent(db, key) || buriedAt(db, key) !== undefined) continue;
    const { lastInsertRowid } = db
      .query("INSERT INTO events (key, turn_id, kind, time, agent, call, text) VALUES (?, ?, ?, ?, ?, ?, ?)")
      .run(key, id, kind, time, agent ?? null, call ? JSON.stringify(call) : null, text);
    added += 1;
    for (const citation of citations) {
      const sql = `INSERT INTO citations (turn_id, event_id, ${CITED.map(toColumn)}) VALUES (?, ?, ${CITED.map(() => "?")})`;
      db.query(sql).run(id, lastInsertRowid, ...CITED.map((field) => citation[field]));
    }
    if (distilled && !known) distilledTo = Number(lastInsertRowid);
    if (refined && !known) refinedTo = Number(lastInsertRowid);
  }
  db.query(
    `UPDATE turns SET events = events + ?1, pending = pending + iif(?2 AND NOT pruned, ?1, 0),
     distilled_to = max(distilled_to, ?3), last_at = max(last_at, ?4) WHERE id = ?5`,
  ).run(added, known !== undefined, distilledTo, turn.lastAt, id);
  if (refinedTo) db.query("INSERT OR REPLACE INTO refinements (turn_id, refined_to) VALUES (?, ?)").run(id, refinedTo);
  return { id, added };
}

/** Lets a long read see the store as it was at one moment, while hooks go on writing. */
export function snapshot(db: Db): Disposable {
  db.run("BEGIN");
  return { [Symbol.dispose]: () => void db.run("COMMIT") };
}

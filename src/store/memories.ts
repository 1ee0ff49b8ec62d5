import { MemError, UsageError } from "../core/errors.ts";
import type { Memory } from "../core/memory.ts";
import { type Db, IN_LIST } from "./database.ts";
import { type Param, run, selectRows } from "./sql.ts";
import { type EventRow, type StoredEvent, toEvent } from "./turns.ts";

type Encoded = "fields" | "facts" | "concepts" | "files";
export type MemoryRow = Omit<Memory, Encoded | "pinned"> & Record<Encoded, string> & { pinned: number };

/** The roles whose facts the prompt, the reply and the outcome of their turn often repeat. */
export const ECHOED_ROLES = ["value", "rule", "decision"];

/** Add a WHERE clause on `m`, and map the rows with `toMemory`. */
export const SELECT_MEMORIES = `SELECT m.id, m.gid, m.kind, m.type, m.role, m.title, m.text, m.facts, m.concepts, m.files,
  m.project_id AS projectId, p.name AS project, m.session_id AS sessionId, s.ref AS session, s.host, m.turn_id AS turnId,
  m.branch, m.time, m.provenance, m.author, m.device, m.observer, m.spent_tokens AS spentTokens, m.weight, m.subject,
  m.fields, m.status, m.reason, m.scope, m.pinned, m.edited_at AS editedAt, m.superseded_at AS supersededAt, m.superseded_by AS supersededBy
  FROM memories m CROSS JOIN projects p ON p.id = m.project_id LEFT JOIN sessions s ON s.id = m.session_id`;

export function toMemory(row: MemoryRow): Memory {
  const [fields, facts, concepts, files] = [row.fields, row.facts, row.concepts, row.files].map((json) =>
    JSON.parse(json),
  );
  return { ...row, fields, facts, concepts, files, pinned: row.pinned > 0 };
}

/** `where` is a condition on `m`, and may go on with an order. */
export function selectMemories(db: Db, where: string, ...params: Param[]): Memory[] {
  return selectRows<MemoryRow>(db, `${SELECT_MEMORIES} WHERE ${where}`, ...params).map(toMemory);
}

/** In the order of `ids`, without those that do not exist. */
export function memoriesById(db: Db, ids: number[]): Memory[] {
  const found = new Map(selectMemories(db, `m.id ${IN_LIST}`, ids).map((memory) => [memory.id, memory]));
  return ids.flatMap((id) => found.get(id) ?? []);
}

export function memoryByGid(db: Db, gid: string): Memory | undefined {
  return selectMemories(db, "m.gid = ?", gid)[0];
}

export function hasMemory(db: Db, gid: string): boolean {
  return db.query("SELECT 1 FROM memories WHERE gid = ?").get(gid) !== null;
}

export function updateMemory(db: Db, id: number, columns: Record<string, Param>): void {
  const assignments = Object.keys(columns).map((name) => `${name} = ?`);
  run(db, `UPDATE memories SET ${assignments} WHERE id = ?`, ...Object.values(columns), id);
}

/** An id as it is shown or typed: `12` or `#12`. */
export function parseId(typed: string | number): number {
  const id = /^#?(\d{1,15}),?$/.exec(String(typed).trim())?.[1];
  if (!id) throw new UsageError(`"${typed}" is not a memory id. Ids look like 12 or #12`);
  return Number(id);
}

export function requireMemory(db: Db, typed: string | number): Memory {
  const [memory] = memoriesById(db, [parseId(typed)]);
  if (!memory) throw new MemError(`there is no memory #${parseId(typed)}`);
  return memory;
}

/** The events that a memory rests on, oldest first. */
export function readEvidence(db: Db, memoryId: number, limit = 50): StoredEvent[] {
  const sql = `SELECT e.* FROM evidence v JOIN whole_events e ON e.id = v.event_id WHERE v.memory_id = ?
    ORDER BY v.event_id DESC LIMIT ?`;
  const events = db.query<EventRow, [number, number]>(sql).all(memoryId, limit).map(toEvent);
  return events.sort((a, b) => a.time - b.time || a.id - b.id);
}

/** The memories that this one took the place of, newest first, without those that only repeated one of them. */
export function listPredecessors(db: Db, memoryId: number): Memory[] {
  const echoed = `('${ECHOED_ROLES.join("', '")}')`;
  const where = `m.superseded_by = ?1 AND (m.role IN ${echoed}
    OR NOT EXISTS (SELECT 1 FROM memories WHERE superseded_by = ?1 AND turn_id = m.turn_id AND role IN ${echoed}))`;
  return selectMemories(db, `${where} ORDER BY m.time DESC`, memoryId);
}

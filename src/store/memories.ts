import { MemError, UsageError } from "../core/errors.ts";
import type { Memory } from "../core/memory.ts";
import { type Db, hasRow, IN_LIST, type Param, selectRows, selectValue, updateRow } from "./database.ts";
import { type EventRow, type StoredEvent, toEvent } from "./turns.ts";

/** As SQLite gives it, with its lists and fields as JSON. */
type MemoryRow = Memory & Record<"fields" | "facts" | "concepts" | "files", string>;

/** A fact in one of these roles is often repeated ("echoed") by the prompt, the reply and the outcome of its turn. */
export const ECHOED_ROLES = ["value", "rule", "decision"];

const SELECT_MEMORIES = `SELECT m.id, m.gid, m.kind, m.type, m.role, m.title, m.text, m.facts, m.concepts, m.files,
  m.project_id AS projectId, p.name AS project, m.session_id AS sessionId, s.ref AS session, s.host, m.turn_id AS turnId,
  m.branch, m.time, m.provenance, m.author, m.device, m.observer, m.spent_tokens AS spentTokens, m.weight, m.subject,
  m.fields, m.status, m.reason, m.scope, m.pinned, m.edited_at AS editedAt, m.superseded_at AS supersededAt, m.superseded_by AS supersededBy
  FROM memories m CROSS JOIN projects p ON p.id = m.project_id LEFT JOIN sessions s ON s.id = m.session_id`;

/** `where` is a condition on `memories m`, and may end with ORDER BY. */
export function selectMemories(db: Db, where: string, ...params: Param[]): Memory[] {
  return selectRows<MemoryRow>(db, `${SELECT_MEMORIES} WHERE ${where}`, ...params).map((row) => {
    const [fields, facts, concepts, files] = JSON.parse(`[${row.fields}, ${row.facts}, ${row.concepts}, ${row.files}]`);
    return { ...row, fields, facts, concepts, files, pinned: Boolean(row.pinned) };
  });
}

/** In the order of `ids`, without those that do not exist. */
export function memoriesById(db: Db, ids: number[]): Memory[] {
  const found = new Map(selectMemories(db, `m.id ${IN_LIST}`, ids).map((memory) => [memory.id, memory]));
  return ids.flatMap((id) => found.get(id) ?? []);
}

export function memoryById(db: Db, id: number | null): Memory | undefined {
  return selectMemories(db, "m.id = ?", id)[0];
}

export function memoryByGid(db: Db, gid: string): Memory | undefined {
  return selectMemories(db, "m.gid = ?", gid)[0];
}

export function hasMemory(db: Db, gid: string): boolean {
  return hasRow(db, "SELECT 1 FROM memories WHERE gid = ?", gid);
}

export function updateMemory(db: Db, id: number, columns: Record<string, Param>): void {
  updateRow(db, "memories", id, columns);
}

/** An id as it is shown or typed: `12` or `#12`. */
export function parseId(typed: string | number): number {
  const id = /^#?(\d{1,15}),?$/.exec(String(typed).trim())?.[1];
  if (!id) throw new UsageError(`"${typed}" is not a memory id. Ids look like 12 or #12`);
  return Number(id);
}

export function requireMemory(db: Db, typed: string | number): Memory {
  const memory = memoryById(db, parseId(typed));
  if (!memory) throw new MemError(`there is no memory #${parseId(typed)}`);
  return memory;
}

/** The last 50 events that a memory rests on, oldest first. */
export function readEvidence(db: Db, memoryId: number): StoredEvent[] {
  const sql = `SELECT e.* FROM evidence v JOIN whole_events e ON e.id = v.event_id WHERE v.memory_id = ?
    ORDER BY v.event_id DESC LIMIT 50`;
  const events = selectRows<EventRow>(db, sql, memoryId).map(toEvent);
  return events.sort((a, b) => a.time - b.time || a.id - b.id);
}

/** What a memory said until `time`, when `observer` reworded it. Only an imported record brings these. */
export type Revision = Pick<Memory, "time" | "observer" | "title" | "text">;

/** Oldest first. */
export function readHistory(db: Db, id: number): Revision[] {
  return JSON.parse(selectValue<string>(db, "SELECT history FROM memories WHERE id = ?", id) ?? "[]") as Revision[];
}

/** The memories that this one superseded, newest first, without those that only echoed one of them. */
export function listPredecessors(db: Db, memoryId: number): Memory[] {
  const echoed = `('${ECHOED_ROLES.join("', '")}')`;
  const where = `m.superseded_by = ?1 AND (m.role IN ${echoed}
    OR NOT EXISTS (SELECT 1 FROM memories WHERE superseded_by = ?1 AND turn_id = m.turn_id AND role IN ${echoed}))`;
  return selectMemories(db, `${where} ORDER BY m.time DESC`, memoryId);
}

import type { Memory } from "../core/memory.ts";
import { HAS_ACTS } from "./acts.ts";
import { setContent } from "./content.ts";
import { type Db, hasRow, selectValue } from "./database.ts";
import { memoryById, updateMemory } from "./memories.ts";
import { addEvidence, type NewMemory } from "./save.ts";
import { supersede } from "./supersede.ts";

const REVISIONS_KEPT = 10;

/** What a memory said until `time`, when `observer` revised it. */
export type Revision = Pick<Memory, "time" | "observer" | "title" | "text">;

type Revisable = "title" | "text" | "facts" | "files" | "fields" | "weight" | "evidence";
type Changes = Pick<Revision, "time" | "observer"> & Pick<NewMemory, Revisable>;

/**
 * False for what the user has acted on or saved, for a rule in their own wording, and for a teammate's memory. A rule
 * that a model worded may be worded again.
 */
export function mayRevise(db: Db, id: number): boolean {
  const sql = `SELECT 1 FROM memories WHERE id = ? AND kind = 'observation' AND NOT ${HAS_ACTS} AND author IS NULL
    AND NOT (provenance = 'user' AND NOT proposed AND (observer = 'manual' OR (role = 'rule' AND observer IN ('builtin', 'rules'))))`;
  return hasRow(db, sql, id);
}

/** Oldest first. */
export function readHistory(db: Db, id: number): Revision[] {
  return JSON.parse(selectValue<string>(db, "SELECT history FROM memories WHERE id = ?", id) ?? "[]") as Revision[];
}

/** Changes what is given, and says whether it could. The memory keeps its id, its evidence and its earlier wording. */
export function reviseMemory(db: Db, id: number, changes: Changes): boolean {
  const memory = memoryById(db, id);
  if (!memory || !mayRevise(db, id)) return false;
  const { time, observer, title = memory.title, text = memory.text } = changes;
  const { facts = memory.facts, files = memory.files, weight = memory.weight, evidence = [] } = changes;
  const reworded = title !== memory.title || text !== memory.text;
  const history = readHistory(db, id);
  if (reworded) history.push({ time, observer, title: memory.title, text: memory.text });
  const fields = changes.fields ?? (reworded && memory.role !== "rule" ? {} : memory.fields);
  setContent(db, id, { ...memory, title, text, facts, files, fields });
  const confirmedAt = Math.max(memory.time, evidence.length > 0 ? time : 0);
  updateMemory(db, id, { weight, history: history.slice(-REVISIONS_KEPT), time: confirmedAt });
  addEvidence(db, id, evidence);
  return true;
}

/** Retires a fact, or with the reason `DONE` finishes it, and says whether it could. `by` is what it was merged into. */
export function withdrawMemory(db: Db, id: number, reason: string, time: number, by: number | null = null): boolean {
  return mayRevise(db, id) && supersede(db, id, by, time, reason);
}

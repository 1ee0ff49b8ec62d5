/** A superseded memory stays as history, and points to its successor. Nothing here undoes an act of the user's. */

import { type Memory, readFields } from "../core/memory.ts";
import { fold, isStopWord, splitWords } from "../core/terms.ts";
import { HAS_ACTS, readActs } from "./acts.ts";
import { causalTime } from "./clock.ts";
import { type Db, hasRow, run, selectColumn, selectRow, selectRows } from "./database.ts";
import { ECHOED_ROLES, memoryById, updateMemory } from "./memories.ts";

/** A longer text says more than the superseded fact, so it stays current. */
const MAX_RESTATEMENT_CHARS = 400;
const RESTATED_SHARE = 0.8;
/** A shorter value is found in other text by chance. */
const VALUE_CHARS = 3;

export function findKeyWords(text: string): Set<string> {
  const words = splitWords(text).map(fold);
  return new Set(words.filter((word) => !isStopWord(word)));
}

function restatesFact(text: string, memory: Memory): boolean {
  const { value = "" } = readFields(memory, "value");
  const [own, said] = [findKeyWords(value || memory.title), findKeyWords(text)];
  if (memory.role === "value") return value.length >= VALUE_CHARS && own.size > 0 && own.isSubsetOf(said);
  return own.intersection(said).size >= RESTATED_SHARE * Math.max(own.size, said.size / 2);
}

/** Given a superseded memory, also supersedes the prompt, reply and outcome of its turn that only repeat it. */
export function supersedeRestatements(db: Db, memory: Memory, successor: Memory | undefined): void {
  if (!ECHOED_ROLES.includes(memory.role ?? "") || memory.turnId === (successor?.turnId ?? null)) return;
  const siblings = `SELECT id, iif(kind = 'passage', text, title) AS said FROM memories INDEXED BY memories_by_turn
    WHERE turn_id = ? AND superseded_at IS NULL AND gid NOT IN (SELECT gid FROM acts)
    AND (kind = 'passage' OR role IN ('outcome', 'finding')) AND length(said) <= ${MAX_RESTATEMENT_CHARS}`;
  const follow = `UPDATE memories SET (superseded_at, superseded_by) =
    (SELECT superseded_at, superseded_by FROM memories WHERE id = ?) WHERE id = ?`;
  for (const { id, said } of selectRows<{ id: number; said: string }>(db, siblings, memory.turnId))
    if (id !== successor?.id && restatesFact(said, memory)) run(db, follow, memory.id, id);
}

/** Never if pinned. What the user acted on yields only to their later words; what they saved, also to a saved note. */
function mayBeSuperseded(db: Db, memory: Memory, successor: Memory | undefined, time: number): boolean {
  if (memory.pinned || memory.id === successor?.id) return false;
  if (successor?.status === "proposed" && memory.status !== "proposed") return false;
  const byUser = successor?.provenance === "user";
  const { pin, ...others } = readActs(db, memory.gid);
  const clocks = Object.values(others).map(({ clock }) => clock);
  if (clocks.length > 0) return byUser && memory.supersededAt === null && causalTime(db, time) >= Math.max(...clocks);
  return byUser || memory.observer !== "manual" || memory.provenance !== "user" || successor?.observer === "manual";
}

/**
 * Marks a memory as no longer current, and says whether it could. `by` is null when nothing replaces it, as with a
 * finished to-do.
 */
export function supersede(db: Db, id: number, by: number | null, time: number, reason?: string): boolean {
  const [memory, successor] = [memoryById(db, id), memoryById(db, by)];
  if (!memory || !mayBeSuperseded(db, memory, successor, time)) return false;
  updateMemory(db, id, { superseded_at: time, superseded_by: by, reason });
  supersedeRestatements(db, memory, successor);
  return true;
}

/**
 * Whether a model may rank or retire a fact. It may not if the user saved it, acted on it or worded it as a rule, or if
 * it is a teammate's.
 */
export function mayRevise(db: Db, id: number): boolean {
  const sql = `SELECT 1 FROM memories WHERE id = ? AND kind = 'observation' AND NOT ${HAS_ACTS} AND author IS NULL
    AND NOT (provenance = 'user' AND NOT proposed AND (observer = 'manual' OR (role = 'rule' AND observer IN ('builtin', 'rules'))))`;
  return hasRow(db, sql, id);
}

/** Retires a fact on a model's word, and returns whether it could. The reason `DONE` finishes it. `by` replaces it. */
export function withdrawMemory(db: Db, id: number, reason: string, time: number, by: number | null = null): boolean {
  return mayRevise(db, id) && supersede(db, id, by, time, reason);
}

/** `id` and `time` are the neighbour's. The `own…` fields are those of the memory that the search started from. */
type Neighbour = { id: number; time: number; ownProvenance: string; ownSupersededAt: number | null };

/** The nearest memory on the subject that this one may supersede or yield to. Only the user overrules the user. */
function findNeighbour(db: Db, id: number, side: "before" | "after", also = "TRUE"): Neighbour | undefined {
  const [compare, order, older, newer] = side === "before" ? ["<", "DESC", "other", "me"] : [">", "ASC", "me", "other"];
  const sql = `SELECT other.id, other.time, me.provenance AS ownProvenance, me.superseded_at AS ownSupersededAt FROM memories me
    CROSS JOIN memories other INDEXED BY memories_by_subject
    ON other.project_id = me.project_id AND other.subject = me.subject AND other.author IS me.author
    WHERE me.id = ?1 AND other.time ${compare}= me.time AND (other.time, other.id) ${compare} (me.time, ?1)
      AND (${older}.provenance != 'user' OR ${newer}.provenance = 'user') AND ${older}.proposed >= ${newer}.proposed
      AND other.superseded_by IS NOT ${side === "after" ? "me.id" : "0"} AND ${also}
    ORDER BY other.time ${order}, other.id ${order} LIMIT 1`;
  return selectRow(db, sql, id);
}

/** Supersedes a memory if its subject has a newer one. */
export function supersedeIfOutdated(db: Db, id: number): void {
  const after = findNeighbour(db, id, "after");
  if (after && (after.ownSupersededAt ?? after.time) >= after.time) supersede(db, id, after.id, after.time);
}

/** A memory that the user edited supersedes an observer's new one on its subject, unless the new one is a value. */
function supersedeByEdit(db: Db, id: number): void {
  const sql = `SELECT edited.id, me.time FROM memories me CROSS JOIN memories edited INDEXED BY memories_edited
    ON edited.project_id = me.project_id AND edited.subject = me.subject AND edited.edited_at IS NOT NULL
    WHERE me.id = ? AND me.superseded_at IS NULL AND edited.superseded_at IS NULL AND me.provenance != 'user'
      AND me.role IS NOT 'value' AND me.author IS edited.author`;
  const edited = selectRow<{ id: number; time: number }>(db, sql, id);
  if (edited) supersede(db, id, edited.id, edited.time);
}

/** Links a memory between the older and the newer ones of its subject. History may arrive in any order. */
export function linkIntoSubject(db: Db, id: number): void {
  const before = findNeighbour(db, id, "before");
  // What the user last said on the subject may be further back and still current, since only the user supersedes it.
  const said = before?.ownProvenance === "user" ? findNeighbour(db, id, "before", "other.provenance = 'user'") : null;
  for (const older of [before, said]) if (older) supersedeIfOutdated(db, older.id);
  supersedeIfOutdated(db, id);
  supersedeByEdit(db, id);
}

/** Needed after two projects are joined, when each subject may have two current facts. */
export function supersedeOlderAnswers(db: Db, projectId: number): void {
  const sql = "SELECT id FROM memories WHERE project_id = ? AND subject IS NOT NULL AND superseded_at IS NULL";
  for (const id of selectColumn(db, sql, projectId)) supersedeIfOutdated(db, id);
}

/** Call it before deleting a memory: those that it superseded point to its successor, or are current again. */
export function relinkPredecessors(db: Db, id: number): void {
  const sql = `UPDATE memories SET (superseded_at, superseded_by, reason) =
    (SELECT superseded_at, superseded_by, reason FROM memories WHERE id = ?1) WHERE superseded_by = ?1`;
  run(db, sql, id);
}

/** Deletes without a tombstone, so the memory can be made again. For facts that an observer no longer finds. */
export function dropMemory(db: Db, id: number): void {
  relinkPredecessors(db, id);
  run(db, "DELETE FROM memories WHERE id = ?", id);
}

/** Writing memories. Call these inside a write transaction, with text that has been scrubbed. */

import type { Memory } from "../core/memory.ts";
import { applyActs, HAS_ACTS } from "./acts.ts";
import { causalTime, noteSeenTime } from "./clock.ts";
import { type Content, fingerprint, setContent, WORDING, wordingValues } from "./content.ts";
import { type Db, IN_LIST, type Param, run, selectColumn, selectRow, selectRows } from "./database.ts";
import { ERASED, eraseOwnWords } from "./erase.ts";
import { selectMemories, updateMemory } from "./memories.ts";
import { dropMemory, linkIntoSubject } from "./supersede.ts";
import { findFactTombstoneTime, findTombstoneTime } from "./tombstones.ts";

type Mandatory = "gid" | "kind" | "projectId" | "time" | "provenance" | "observer";
type Ranking = "role" | "scope" | "weight" | "subject";
type Source = "sessionId" | "turnId" | "branch" | "author" | "device" | "spentTokens";

export interface NewMemory extends Content, Pick<Memory, Mandatory>, Partial<Pick<Memory, Ranking | Source>> {
  evidence?: number[];
  proposed?: boolean;
  /** The project name that it had when it was imported. `mem projects split` finds it by this. */
  origin?: string | null;
}

const DEFAULT_WEIGHT = 0.5;
const WAS_REWORDED = "(edited_at NOT NULL OR history != '[]')";

export function addEvidence(db: Db, id: number, evidence: number[] = []): void {
  for (const event of evidence)
    run(db, "INSERT OR IGNORE INTO evidence SELECT ?, id FROM events WHERE id = ?", id, event);
}

/** The columns, besides the content, that a newer copy from another device replaces. */
export const METADATA_COLUMNS = `role, proposed, scope, time, branch, weight, subject, provenance, author, observer, spent_tokens, session_id`;

export function metadataValues(memory: NewMemory): Param[] {
  const { role, proposed = false, scope = "project", time, branch, weight = DEFAULT_WEIGHT, subject } = memory;
  const { provenance, author, observer, spentTokens = 0, sessionId } = memory;
  return [role, proposed, scope, time, branch, weight, subject, provenance, author, observer, spentTokens, sessionId];
}

/** Inserts a memory without checking for repeats or tombstones, and returns its id. */
export function insertMemory(db: Db, memory: NewMemory, print: number = fingerprint(memory)): number {
  const { gid, kind, projectId, origin, turnId, device } = memory;
  const sql = `INSERT INTO memories (${WORDING}, ${METADATA_COLUMNS}, gid, kind, project_id, origin, turn_id, fingerprint, device)
    VALUES (${"?, ".repeat(26)} coalesce(?, (SELECT value ->> '$' FROM state WHERE key = 'device')))`;
  const values = [...wordingValues(memory), ...metadataValues(memory), gid, kind, projectId, origin, turnId, print];
  const id = Number(run(db, sql, ...values, device).lastInsertRowid);
  addEvidence(db, id, memory.evidence);
  return id;
}

function updateInPlace(db: Db, id: number, memory: NewMemory): void {
  const sql = `UPDATE memories SET time = max(time, ?1), weight = ?2, fingerprint = ?3, observer = ?4, branch = ?5
    WHERE id = ?6 AND (time, weight, fingerprint, observer, branch) IS NOT (max(time, ?1), ?2, ?3, ?4, ?5)`;
  setContent(db, id, memory);
  run(db, sql, memory.time, memory.weight ?? DEFAULT_WEIGHT, fingerprint(memory), memory.observer, memory.branch, id);
}

/** Whether the user stated this fact again after `actedAt`, the time at which they forgot or retired it. */
export function isRestated(memory: Pick<NewMemory, "provenance" | "proposed" | "time">, actedAt: number): boolean {
  return memory.provenance === "user" && !memory.proposed && memory.time > actedAt;
}

/** A stored memory that a new one repeats. */
interface Original {
  id: number;
  time: number;
  /** 1 when the user edited it or an observer revised it. */
  reworded: number;
  /** When the user retired it, and why. */
  retiredAt: number | null;
  reason: string | null;
}

/**
 * The memory that this one repeats: a current one, one that said the same until the user edited it, or a retired one.
 * Unedited rules are skipped, as observe/rules matches them. So are edited notes, whose old wording is a new note.
 */
export function findRepeated(db: Db, memory: NewMemory, print: number): Original | undefined {
  const { projectId, kind, author, provenance, proposed = false, gid, subject } = memory;
  const sql = `SELECT id, time, ${WAS_REWORDED} AS reworded, reason, iif(superseded_at IS NULL, NULL,
      (SELECT clock FROM acts a WHERE a.gid = m.gid AND a.kind = 'status' AND value ->> 'reason' NOT NULL)) AS retiredAt
    FROM memories m INDEXED BY memories_by_fingerprint
    WHERE fingerprint = ? AND project_id = ? AND kind = +? AND author IS ? AND gid != ? AND iif(superseded_at NOT NULL, retiredAt NOT NULL,
      iif(edited_at IS NULL, role IS NOT 'rule' AND provenance = ? AND proposed = ? AND subject IS ?, role IS NOT 'note'))
    ORDER BY retiredAt`;
  const matches = selectRows<Original>(db, sql, print, projectId, kind, author, gid, provenance, proposed, subject);
  return matches.find(({ retiredAt }) => retiredAt === null || !isRestated(memory, retiredAt));
}

function addRepeat(db: Db, original: Original, memory: NewMemory): number {
  const { kind, time, sessionId, branch, weight = DEFAULT_WEIGHT, fields } = memory;
  if (kind === "observation" && time > original.time && original.retiredAt === null) {
    // A fact that was seen on two branches is no longer tied to a branch.
    const sql = "UPDATE memories SET time = ?, session_id = ?, branch = iif(branch IS ?, branch, NULL) WHERE id = ?";
    run(db, sql, time, sessionId, branch, original.id);
    if (fields && !original.reworded) updateMemory(db, original.id, { fields, weight });
  }
  addEvidence(db, original.id, memory.evidence);
  return original.id;
}

/** Dates a fact that is the user's, or has a subject, after all that was synced here, whatever other clocks say. */
function dateAfterSynced(db: Db, memory: NewMemory): NewMemory {
  if (memory.kind !== "observation" || (memory.provenance !== "user" && !memory.subject)) return memory;
  const time = causalTime(db, memory.time);
  if (time > memory.time) noteSeenTime(db, time + 1, memory.time);
  return { ...memory, time };
}

/** Whether the user forgot this memory. If so, its words are also erased from older events that only now arrived. */
function refuseForgotten(db: Db, memory: NewMemory, print: number): boolean {
  const fact = memory.kind === "observation" ? findFactTombstoneTime(db, memory.projectId, print) : undefined;
  const forgottenAt = findTombstoneTime(db, memory.gid) ?? (fact && !isRestated(memory, fact) ? fact : undefined);
  if (forgottenAt === undefined) return memory.kind === "observation" && Boolean(memory.title?.includes(ERASED));
  if (memory.time <= forgottenAt) eraseOwnWords(db, memory, memory.evidence ?? []);
  return true;
}

/** Distilling a turn again after words were erased from it would give wrong facts, so the stored ones stay. */
const FROM_ERASED_TURN = "EXISTS (SELECT 1 FROM turns WHERE id = turn_id AND erased)";

/**
 * Stores what an observer made. Returns its id, or undefined if it was forgotten. A known global id updates in place,
 * unless edited or revised. A repeat adds evidence to its original, even a retired one. A subject's newest fact wins.
 */
export function saveMemory(db: Db, observed: NewMemory): number | undefined {
  const sql = `SELECT id, ${WAS_REWORDED} OR (role IS NOT 'outcome' AND ${FROM_ERASED_TURN}) AS frozen FROM memories WHERE gid = ?`;
  const own = selectRow<{ id: number; frozen: number }>(db, sql, observed.gid);
  if (own) {
    if (!own.frozen) updateInPlace(db, own.id, observed);
    addEvidence(db, own.id, observed.evidence);
    return own.id;
  }
  const memory = dateAfterSynced(db, observed);
  const print = fingerprint(memory);
  if (refuseForgotten(db, memory, print)) return undefined;
  const original = memory.kind === "summary" ? undefined : findRepeated(db, memory, print);
  if (original) return addRepeat(db, original, memory);
  const id = insertMemory(db, memory, print);
  if (memory.kind !== "passage") applyActs(db, memory.gid);
  if (memory.subject) linkIntoSubject(db, id);
  return id;
}

/** Deletes an observer's facts of a turn that are not in `kept`. Those that were acted on or revised stay. */
export function dropOthersOfTurn(db: Db, turnId: number, observer: string, kept: number[]): void {
  const others = `SELECT id FROM memories WHERE turn_id = ? AND observer = ? AND kind = 'observation' AND id NOT ${IN_LIST}
    AND NOT ${HAS_ACTS} AND history = '[]' AND NOT ${FROM_ERASED_TURN}`;
  for (const id of selectColumn(db, others, turnId, observer, kept)) dropMemory(db, id);
}

/** claude-mem's summaries are each of one turn, and must not be rewritten as the session's. */
const OWN_SUMMARIES = `SELECT id FROM memories INDEXED BY memories_summaries
  WHERE kind = 'summary' AND session_id = ? AND project_id = ? AND observer != 'claude-mem'`;

/** A session's summary of its work in one project. */
export function findSummary(db: Db, sessionId: number, projectId: number): Memory | undefined {
  return selectMemories(db, `m.id = (${OWN_SUMMARIES} ORDER BY time DESC)`, sessionId, projectId)[0];
}

/** Removes a session's summary, unless the user has acted on it. */
export function dropSummary(db: Db, sessionId: number, projectId: number): void {
  run(db, `DELETE FROM memories WHERE id IN (${OWN_SUMMARIES}) AND NOT ${HAS_ACTS}`, sessionId, projectId);
}

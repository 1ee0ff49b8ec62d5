/**
 * The user's acts are stored apart from memories, by global id. `applyActs` writes their effect into a memory's row,
 * and restores it after anything else has written that row. Of two acts of one kind, the higher clock wins.
 */

import { BRIEFED_WEIGHT, type Memory, readFields, type Scope } from "../core/memory.ts";
import { causalTime } from "./clock.ts";
import { fingerprint, setContent } from "./content.ts";
import { type Db, hasRow, run, selectRows } from "./database.ts";
import { memoryByGid, memoryById, updateMemory } from "./memories.ts";
import { findTombstoneTime } from "./tombstones.ts";

interface ActValues {
  /** `fingerprint` is that of the wording before any edit, so that a repeat of it joins this memory. */
  edit: Pick<Memory, "type" | "title" | "text" | "facts" | "subject" | "provenance"> & {
    fingerprint: number;
    /** The memory was current when it was edited, so the edit also says that it is still true. */
    current?: boolean;
  };
  pin: { pinned: boolean };
  /** A null `reason` means that the user restored the memory. `by` is the global id of the one that corrects it. */
  status: { reason: string | null; by: string | null };
  accept: object;
  scope: { scope: Scope };
}

export type Acts = { [Kind in keyof ActValues]?: ActValues[Kind] & { clock: number } };

/** SQL on `memories`: whether the user has acted on the row. A pin that was removed again does not count. */
export const HAS_ACTS = "(pinned OR EXISTS (SELECT 1 FROM acts a WHERE a.gid = memories.gid AND a.kind != 'pin'))";

export function hasActs(db: Db, id: number): boolean {
  return hasRow(db, `SELECT 1 FROM memories WHERE id = ? AND ${HAS_ACTS}`, id);
}

function readStoredActs(db: Db, gid: string): Acts {
  const rows = selectRows<{ kind: string; clock: number; value: string }>(db, "SELECT * FROM acts WHERE gid = ?", gid);
  return Object.fromEntries(rows.map(({ kind, clock, value }) => [kind, { clock, ...JSON.parse(value) }]));
}

/** The acts in force. A retirement in favour of a correction lapses once that correction is forgotten. */
export function readActs(db: Db, gid: string): Acts {
  const acts = readStoredActs(db, gid);
  if (acts.status?.by && findTombstoneTime(db, acts.status.by) !== undefined) delete acts.status;
  return acts;
}

/** Stores each act that is later than the stored one of its kind, and returns whether any was. */
export function mergeActs(db: Db, gid: string, acts: Acts): boolean {
  const sql = `INSERT OR REPLACE INTO acts SELECT ?1, ?2, ?3, ?4
    WHERE NOT EXISTS (SELECT 1 FROM acts WHERE gid = ?1 AND kind = ?2 AND (clock, value) >= (?3, ?4))`;
  const results = Object.entries(acts).map(([kind, { clock, ...value }]) => run(db, sql, gid, kind, clock, value));
  return results.some(({ changes }) => changes > 0);
}

/** Records an act, dated after all that this device has seen, and applies it. Call it inside a write transaction. */
export function recordAct<Kind extends keyof Acts>(db: Db, gid: string, kind: Kind, value: ActValues[Kind]): void {
  const earlier = Object.values(readStoredActs(db, gid)).map(({ clock }) => clock + 1);
  mergeActs(db, gid, { [kind]: { clock: Math.max(causalTime(db, Date.now()), ...earlier), ...value } });
  applyActs(db, gid);
}

/** A pin keeps a memory current unless it was retired later. So does a restore or edit, until the user replaces it. */
function applyStatus(db: Db, memory: Memory, { pin, status, edit }: Acts): void {
  const pinned = pin?.pinned && pin.clock >= (status?.clock ?? 0);
  if (status?.reason && !pinned) {
    const by = (status.by && memoryByGid(db, status.by)?.id) || null;
    // The correction may not have arrived yet, or may have a successor of its own.
    const successor = status.by ? (by ?? memory.supersededBy) : null;
    updateMemory(db, memory.id, { superseded_at: status.clock, superseded_by: successor, reason: status.reason });
  } else if (pinned || status || edit?.current) {
    const successor = memoryById(db, memory.supersededBy);
    const later = successor && successor.time >= Math.max(status?.clock ?? 0, edit?.clock ?? 0);
    const overruled = !pin?.pinned && later && successor.provenance === "user" && successor.supersededBy !== memory.id;
    if (!overruled) updateMemory(db, memory.id, { superseded_at: null, superseded_by: null, reason: null });
  }
}

export function applyActs(db: Db, gid: string): void {
  const acts = readActs(db, gid);
  const memory = Object.keys(acts).length > 0 && memoryByGid(db, gid);
  if (!memory) return;
  const { edit, pin, accept, scope } = acts;
  const { liftedBy, ...unlifted } = readFields(memory, "rule");
  // Accepting a rule again clears an earlier report that the user had taken it back.
  const settled = liftedBy && accept && liftedBy.time <= accept.clock;
  setContent(db, memory.id, { ...memory, ...edit, fields: settled ? unlifted : memory.fields });
  // Recomputed, because release 0.1.0 hashed differently and a retired fact's repeats are found by fingerprint.
  run(db, "UPDATE memories SET fingerprint = ? WHERE id = ? AND history = '[]'", fingerprint(memory), memory.id);
  updateMemory(db, memory.id, {
    ...(edit && { edited_at: edit.clock, subject: edit.subject, fingerprint: edit.fingerprint }),
    ...(edit && memory.weight < BRIEFED_WEIGHT && { weight: BRIEFED_WEIGHT }),
    ...(accept && { proposed: false, author: null }),
    provenance: accept && accept.clock > (edit?.clock ?? 0) ? "user" : (edit ?? memory).provenance,
    pinned: pin?.pinned ?? false,
    scope: (scope ?? memory).scope,
  });
  applyStatus(db, memory, acts);
}

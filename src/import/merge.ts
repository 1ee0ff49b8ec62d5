/**
 * Merges an incoming memory with the stored one. For each part and each act the higher clock wins, or on a tie the
 * greater value, so the result is the same in any order. The user's acts are then applied over the parts.
 */

import { type Clocks, firstClocks, type Replica, readClocks, readReplica } from "../export/export.ts";
import type { RecordOf } from "../export/records.ts";
import { hasActs, mergeActs } from "../store/acts.ts";
import { fingerprint, setContent } from "../store/content.ts";
import { type Db, run, selectRow, selectRows, updateRow } from "../store/database.ts";
import { memoryById } from "../store/memories.ts";
import { forwardToRemotes } from "../store/outbox.ts";
import { findRepeated, insertMemory, METADATA_COLUMNS, metadataValues, type NewMemory } from "../store/save.ts";
import { ensureSession } from "../store/sessions.ts";
import { dropMemory, linkIntoSubject, supersede, supersedeRestatements } from "../store/supersede.ts";

/** A memory from elsewhere, whose `project` has been changed to the id of the project here. */
type Incoming = RecordOf<"memory">;

const PARTS = ["content", "supersession", "project"] as const;
/** What is compared when the clocks of a part are equal. Every release must use this order, to pick the same winner. */
const FIELDS: Record<keyof Clocks, (keyof Incoming)[]> = {
  content: `time title text facts concepts files type role branch weight subject provenance author device observer
    spentTokens editedAt session fields proposed scope history`.split(/\s+/) as (keyof Incoming)[],
  supersession: ["supersededAt", "supersededBy", "reason"],
  // Project ids differ between devices, so they cannot break a tie. Only a move, with a higher clock, changes one.
  project: [],
};

type Merged = { outcome: "added" | "updated" | "already stored" | "dropped"; id?: number };

function withLocalIds(db: Db, { evidence, ...record }: Incoming): NewMemory & Omit<Incoming, "evidence"> {
  const { session, time, project } = record;
  return { ...record, projectId: project, sessionId: session && ensureSession(db, session.host, session.ref, time).id };
}

function setClocks(db: Db, gid: string, { content, supersession, project }: Clocks): void {
  const sql = `INSERT INTO versions (gid, content, pin, supersession, project) VALUES (?1, ?2, 0, ?3, ?4)
    ON CONFLICT DO UPDATE SET content = ?2, supersession = ?3, project = ?4`;
  run(db, sql, gid, content, supersession, project);
}

/** A revised memory keeps the fingerprint of its first wording. */
function putContent(db: Db, id: number, record: Incoming): void {
  const memory = withLocalIds(db, record);
  const sql = `UPDATE memories SET history = ?1, fingerprint = iif(?1 = '[]', ?, fingerprint),
    (edited_at, device, ${METADATA_COLUMNS}) = (${"?, ".repeat(13)} ?) WHERE id = ?`;
  run(db, sql, record.history, fingerprint(memory), record.editedAt, record.device, ...metadataValues(memory), id);
  setContent(db, id, memory);
}

/** Call `setClocks` first. The successor may arrive later, so its global id is saved for `linkSuccessors`. */
function putSupersession(db: Db, { gid, supersededAt, supersededBy, reason }: Incoming): void {
  const sql = "UPDATE memories SET superseded_at = ?, superseded_by = NULL, reason = ? WHERE gid = ?";
  run(db, sql, supersededAt, reason, gid);
  run(db, "UPDATE versions SET successor = ? WHERE gid = ?", supersededBy, gid);
}

function addMemory(db: Db, record: Incoming, clocks: Clocks, fromRemote?: number): Merged {
  const dropped = readClocks(db, record.gid);
  const { pin, ...others } = record.acts;
  const revives = dropped && (pin?.pinned || Object.keys(others).length > 0 || clocks.content > dropped.content);
  // A dropped memory keeps only its clocks, not its later changes. A revived one needs higher clocks to win elsewhere.
  const behind = dropped ? PARTS.filter((part) => dropped[part] > clocks[part]) : [];
  for (const part of behind) clocks[part] = (dropped?.[part] ?? 0) + Number(revives);
  if (dropped && !revives) {
    setClocks(db, record.gid, clocks);
    return { outcome: "dropped" };
  }
  const id = insertMemory(db, withLocalIds(db, record));
  if (record.editedAt !== null || record.history.length > 0) putContent(db, id, record);
  if (dropped || record.supersededBy || !Bun.deepMatch(firstClocks(record), clocks)) setClocks(db, record.gid, clocks);
  if (record.supersededAt !== null) putSupersession(db, record);
  forwardToRemotes(db, record.gid, behind.length > 0 ? undefined : fromRemote, [record.project]);
  return { outcome: "added", id };
}

function theirsWins(part: keyof Clocks, theirs: Incoming, clocks: Clocks, ours: Replica): boolean {
  if (clocks[part] !== ours.clocks[part]) return clocks[part] > ours.clocks[part];
  const value = (record: Incoming): string => JSON.stringify(FIELDS[part].map((field) => record[field]));
  return value(theirs) > value(ours);
}

/** Call it inside `writeAsReceived`, and call `supersedeDuplicates` afterwards. */
export function mergeMemory(db: Db, record: Incoming, fromRemote?: number): Merged {
  const clocks = { ...(record.clocks ?? firstClocks(record)) };
  const ours = readReplica(db, record.gid);
  const acted = mergeActs(db, record.gid, record.acts);
  if (!ours) return addMemory(db, record, clocks, fromRemote);
  const won = PARTS.filter((part) => theirsWins(part, record, clocks, ours));
  if (won.length === 0 && !acted) return { outcome: "already stored", id: ours.id };
  setClocks(db, ours.gid, { ...ours.clocks, ...Object.fromEntries(won.map((part) => [part, clocks[part]])) });
  if (won.includes("content")) putContent(db, ours.id, record);
  if (won.includes("supersession")) putSupersession(db, record);
  if (won.includes("project") && record.project !== ours.project)
    updateRow(db, "memories", ours.id, { projectId: record.project, origin: record.origin });
  forwardToRemotes(db, ours.gid, fromRemote, [ours.project, record.project]);
  return { outcome: "updated", id: ours.id };
}

/** Joins these memories to their successors and predecessors, as far as those have arrived. */
export function linkSuccessors(db: Db, records: Incoming[]): void {
  const links = (column: string): string =>
    `SELECT v.gid, m.id FROM json_each(?1) j CROSS JOIN versions v ON v.${column} = j.value JOIN memories m ON m.gid = v.successor`;
  const gids = records.map(({ gid }) => gid);
  for (const { gid, id } of selectRows<Replica>(db, `${links("gid")} UNION ${links("successor")}`, gids)) {
    run(db, "UPDATE memories SET superseded_by = ?1 WHERE gid = ?2 AND id != ?1", id, gid);
    run(db, "UPDATE versions SET successor = NULL WHERE gid = ?", gid);
  }
}

/** If two devices each made a memory of the same fact or subject, leaves one current. That change is synced too. */
export function supersedeDuplicates(db: Db, id: number): void {
  const memory = memoryById(db, id);
  if (memory?.kind !== "observation") return;
  if (memory.supersededAt !== null) {
    // The device that superseded it did not have the local passages that repeat it, so they are superseded here.
    if (memory.supersededBy) supersedeRestatements(db, memory, memoryById(db, memory.supersededBy));
    return;
  }
  const twin = findRepeated(db, { ...memory, proposed: memory.status === "proposed" }, fingerprint(memory));
  if (twin?.retiredAt) supersede(db, id, null, twin.retiredAt, twin.reason ?? undefined);
  else if (twin?.reworded && hasActs(db, twin.id)) supersede(db, id, twin.id, memory.time);
  const [index, same] = memory.subject
    ? ["memories_by_subject", "other.subject = me.subject"]
    : ["memories_by_fingerprint", "other.fingerprint = me.fingerprint AND me.role = 'rule' AND other.scope = me.scope"];
  const sql = `SELECT other.id, other.gid FROM memories me CROSS JOIN memories other INDEXED BY ${index} ON ${same}
    WHERE me.id = ? AND other.project_id = me.project_id AND other.device != me.device AND other.author IS me.author
      AND me.superseded_at IS NULL AND other.status = me.status`;
  const rival = selectRow<{ id: number; gid: string }>(db, sql, id);
  if (!rival) return;
  if (memory.subject) linkIntoSubject(db, id);
  // Of two equal rules the one with the lower global id stays, so that every device picks the same.
  else if (rival.gid < memory.gid) supersede(db, id, rival.id, memory.time);
  else supersede(db, rival.id, id, memory.time);
}

/** Drops a memory that an observer withdrew elsewhere. One that the user acted on stays, and is sent back. */
export function mergeDrop(db: Db, { gid, clock }: RecordOf<"drop">): boolean {
  const ours = readReplica(db, gid);
  const clocks = ours?.clocks ?? readClocks(db, gid) ?? { content: 0, supersession: 0, project: 0 };
  const kept = ours && hasActs(db, ours.id);
  if (clock < clocks.content) return false;
  if (kept) forwardToRemotes(db, gid, undefined, [ours.project]);
  else if (ours) dropMemory(db, ours.id);
  setClocks(db, gid, { ...clocks, content: clock + (kept ? 1 : 0) });
  return ours !== undefined && !kept;
}

/** Has other devices drop their own memory of a fact forgotten here, unless the user has since acted on it. */
export function withdrawElsewhere(db: Db, record: Incoming): void {
  const clocks = record.clocks ?? firstClocks(record);
  setClocks(db, record.gid, { ...clocks, content: clocks.content + 1 });
  forwardToRemotes(db, record.gid, undefined, []);
}

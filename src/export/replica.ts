/** A memory as it exists on several devices: four parts that change on their own, each with a clock. */
import type { Memory } from "../core/memory.ts";
import { setContent } from "../store/content.ts";
import type { Db } from "../store/database.ts";
import { memoryByGid } from "../store/memories.ts";
import { writeState } from "../store/state.ts";
import { leaveSubject, takePlaceInSubject } from "../store/supersede.ts";

export type Clocks = Record<"content" | "pin" | "supersession" | "project", number>;

export interface Replica extends Memory {
  editedAt: number | null;
  origin: string | null;
  /** The global id of the memory that superseded it, whether or not that one is here. */
  successor: string | null;
  clocks: Clocks;
}

/** The clocks of a memory that has not changed since it was stored. The migration's triggers start from the same. */
export function firstClocks(memory: Pick<Replica, "time" | "editedAt" | "pinned" | "supersededAt">): Clocks {
  return {
    content: Math.max(memory.time, memory.editedAt ?? 0),
    pin: Number(memory.pinned),
    supersession: memory.supersededAt ?? 0,
    project: 0,
  };
}

export function versionOf(db: Db, gid: string): Clocks | undefined {
  const sql = "SELECT content, pin, supersession, project FROM versions WHERE gid = ?";
  return db.query<Clocks, [string]>(sql).get(gid) ?? undefined;
}

export function replicaOf(db: Db, gid: string): Replica | undefined {
  const memory = memoryByGid(db, gid);
  if (!memory) return undefined;
  const more = db
    .query(
      `SELECT m.edited_at AS editedAt, m.origin, coalesce((SELECT gid FROM memories WHERE id = m.superseded_by),
         (SELECT successor FROM versions WHERE gid = m.gid)) AS successor FROM memories m WHERE id = ?`,
    )
    .get(memory.id) as Pick<Replica, "editedAt" | "origin" | "successor">;
  return { ...memory, ...more, clocks: versionOf(db, gid) ?? firstClocks({ ...memory, ...more }) };
}

export function hasMemory(db: Db, gid: string): boolean {
  return db.query("SELECT 1 FROM memories WHERE gid = ?").get(gid) !== null;
}

export function setClocks(db: Db, gid: string, { content, pin, supersession, project }: Clocks): void {
  db.query(
    `INSERT INTO versions (gid, content, pin, supersession, project) VALUES (?1, ?2, ?3, ?4, ?5)
     ON CONFLICT DO UPDATE SET content = ?2, pin = ?3, supersession = ?4, project = ?5`,
  ).run(gid, content, pin, supersession, project);
}

/** Inside a write transaction: what `work` writes is no local change, so it moves no clock and joins no outbox. */
export function receiving<Result>(db: Db, work: () => Result): Result {
  writeState(db, "receiving", true);
  const result = work();
  writeState(db, "receiving", undefined);
  return result;
}

type Content = Omit<
  Replica,
  | "id"
  | "project"
  | "session"
  | "host"
  | "turnId"
  | "supersededBy"
  | "successor"
  | "projectId"
  | "clocks"
  | "fields"
  | "status"
  | "reason"
  | "scope"
>;

export function putContent(db: Db, id: number, content: Content): void {
  db.query(
    `UPDATE memories SET fingerprint = iif(title = ?1 AND ?2 IS NULL, fingerprint, 0), edited_at = ?2, role = ?, time = ?,
       branch = ?, weight = ?, subject = ?, provenance = ?, author = ?, device = ?, observer = ?, spent_tokens = ?,
       session_id = ? WHERE id = ?`,
  ).run(
    content.title,
    content.editedAt,
    content.role,
    content.time,
    content.branch,
    content.weight,
    content.subject,
    content.provenance,
    content.author,
    content.device,
    content.observer,
    content.spentTokens,
    content.sessionId,
    id,
  );
  setContent(db, id, content);
}

export function putPin(db: Db, id: number, pinned: boolean): void {
  db.query("UPDATE memories SET pinned = ? WHERE id = ?").run(pinned, id);
}

export function putProject(db: Db, id: number, projectId: number, origin: string | null): void {
  db.query("UPDATE memories SET project_id = ?, origin = ? WHERE id = ?").run(projectId, origin, id);
}

/** The memory must have its clocks set. It points to its successor once `linkSuccessors` has run. */
export function putSupersession(db: Db, gid: string, time: number | null, successor: string | null): void {
  db.query("UPDATE memories SET superseded_at = ?, superseded_by = NULL WHERE gid = ?").run(time, gid);
  db.query("UPDATE versions SET successor = ? WHERE gid = ?").run(successor, gid);
}

/** Joins these memories to their successors and predecessors, as far as those have arrived. */
export function linkSuccessors(db: Db, gids: string[]): void {
  const links = db.query<{ gid: string; id: number }, [string]>(
    `SELECT v.gid, m.id FROM json_each(?1) j CROSS JOIN versions v ON v.gid = j.value JOIN memories m ON m.gid = v.successor
     UNION SELECT v.gid, m.id FROM json_each(?1) j CROSS JOIN versions v ON v.successor = j.value JOIN memories m ON m.gid = v.successor`,
  );
  for (const { gid, id } of links.all(JSON.stringify(gids))) {
    db.query("UPDATE memories SET superseded_by = ?1 WHERE gid = ?2 AND id != ?1").run(id, gid);
    db.query("UPDATE versions SET successor = NULL WHERE gid = ?").run(gid);
  }
}

/** Deletes without a tombstone, as an observer does with what it no longer makes. */
export function dropMemory(db: Db, id: number): void {
  leaveSubject(db, id);
  db.query("DELETE FROM memories WHERE id = ?").run(id);
}

/** Where two devices each hold a current answer on the subject of one of these memories, the newer supersedes. */
export function settleRivals(db: Db, ids: number[]): void {
  const rivalled = db.query(
    `SELECT 1 FROM memories me CROSS JOIN memories other INDEXED BY memories_by_subject ON other.project_id = me.project_id AND other.subject = me.subject
     WHERE me.id = ? AND me.superseded_at IS NULL AND other.superseded_at IS NULL AND other.device != me.device
       AND other.author IS me.author`,
  );
  for (const id of ids) {
    if (rivalled.get(id)) takePlaceInSubject(db, id);
  }
}

/** Search keeps a score for every id up to the highest, so a file must not be able to choose just any. */
const HIGHEST_SKIP = 2 ** 24;

/** Makes `id` the next memory's id, unless it or a higher one has been used. */
export function skipToId(db: Db, id: number): void {
  if (id > HIGHEST_SKIP) return;
  db.query("UPDATE sqlite_sequence SET seq = ?1 WHERE name = 'memories' AND seq < ?1").run(id - 1);
  db.query("INSERT INTO sqlite_sequence SELECT 'memories', ? WHERE ?2").run(id - 1, isUnused(db));
}

/** Whether the store has never held a memory. */
export function isUnused(db: Db): boolean {
  return db.query("SELECT 1 FROM sqlite_sequence WHERE name = 'memories'").get() === null;
}

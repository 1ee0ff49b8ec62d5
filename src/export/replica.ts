/** A memory as it exists on several devices: three parts that observers change, each with a clock, and the user's acts. */
import type { Memory } from "../core/memory.ts";
import { type Acts, readActs } from "../store/acts.ts";
import { fingerprint, setContent } from "../store/content.ts";
import type { Db } from "../store/database.ts";
import { memoryByGid } from "../store/memories.ts";
import type { Revision } from "../store/revise.ts";
import { DESCRIBING, describingValues, type NewMemory } from "../store/save.ts";

export type Clocks = Record<"content" | "supersession" | "project", number>;

export interface Replica extends Memory {
  editedAt: number | null;
  origin: string | null;
  proposed: boolean;
  history: Revision[];
  /** The global id of the memory that superseded it, whether or not that one is here. */
  successor: string | null;
  clocks: Clocks;
  acts: Acts;
}

/** The clocks of a memory that has not changed since it was stored. The migration's triggers start from the same. */
export function firstClocks(memory: Pick<Replica, "time" | "editedAt" | "supersededAt">): Clocks {
  return { content: Math.max(memory.time, memory.editedAt ?? 0), supersession: memory.supersededAt ?? 0, project: 0 };
}

export function readClocks(db: Db, gid: string): Clocks | undefined {
  const sql = "SELECT content, supersession, project FROM versions WHERE gid = ?";
  return db.query<Clocks, [string]>(sql).get(gid) ?? undefined;
}

export function setClocks(db: Db, gid: string, { content, supersession, project }: Clocks): void {
  db.query(
    `INSERT INTO versions (gid, content, pin, supersession, project) VALUES (?1, ?2, 0, ?3, ?4)
     ON CONFLICT DO UPDATE SET content = ?2, supersession = ?3, project = ?4`,
  ).run(gid, content, supersession, project);
}

export function readReplica(db: Db, gid: string): Replica | undefined {
  const memory = memoryByGid(db, gid);
  if (!memory) return undefined;
  const { proposed, history, ...more } = db
    .query(
      `SELECT edited_at AS editedAt, origin, proposed, history, coalesce((SELECT gid FROM memories WHERE id = m.superseded_by),
         (SELECT successor FROM versions WHERE gid = m.gid)) AS successor FROM memories m WHERE id = ?`,
    )
    .get(memory.id) as Pick<Replica, "editedAt" | "origin" | "successor"> & { proposed: number; history: string };
  const clocks = readClocks(db, gid) ?? firstClocks({ ...memory, ...more });
  return { ...memory, ...more, proposed: proposed > 0, history: JSON.parse(history), clocks, acts: readActs(db, gid) };
}

export function hasMemory(db: Db, gid: string): boolean {
  return db.query("SELECT 1 FROM memories WHERE gid = ?").get(gid) !== null;
}

/** A revised memory keeps the fingerprint of its first wording. */
export function putContent(
  db: Db,
  id: number,
  memory: NewMemory & Pick<Replica, "editedAt" | "history" | "device">,
): void {
  const { history, editedAt, device } = memory;
  db.query(
    `UPDATE memories SET history = ?1, fingerprint = iif(?1 = '[]', ?, fingerprint),
       (edited_at, device, ${DESCRIBING}) = (${"?, ".repeat(13)} ?) WHERE id = ?`,
  ).run(JSON.stringify(history), fingerprint(memory), editedAt, device, ...describingValues(memory), id);
  setContent(db, id, memory);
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

/** Memories and projects as other devices get them. A memory has three parts, each with a clock, and the user's acts. */
import type { Project } from "../projects/projects.ts";
import { readActs } from "../store/acts.ts";
import { type Db, selectColumn, selectRow } from "../store/database.ts";
import { memoryByGid } from "../store/memories.ts";
import type { RecordOf } from "./records.ts";

export type Clocks = Record<"content" | "supersession" | "project", number>;

/** A memory's record, with this store's ids for itself and its project. */
export type Replica = RecordOf<"memory"> & { id: number; clocks: Clocks };

/** The clocks of a memory that has not changed since it was stored. The migration's triggers start from the same. */
export function firstClocks(memory: Pick<Replica, "time" | "editedAt" | "supersededAt">): Clocks {
  return { content: Math.max(memory.time, memory.editedAt ?? 0), supersession: memory.supersededAt ?? 0, project: 0 };
}

export function readClocks(db: Db, gid: string): Clocks | undefined {
  return selectRow(db, "SELECT content, supersession, project FROM versions WHERE gid = ?", gid);
}

/** `supersededBy` is a global id, whether or not that memory is here. */
export function readReplica(db: Db, gid: string): Replica | undefined {
  const memory = memoryByGid(db, gid);
  if (!memory) return undefined;
  const { projectId, project, sessionId, turnId, host, session, status, ...same } = memory;
  const sql = `SELECT edited_at AS editedAt, origin, proposed, history, coalesce((SELECT gid FROM memories WHERE id = m.superseded_by),
    (SELECT successor FROM versions WHERE gid = m.gid)) AS supersededBy FROM memories m WHERE id = ?`;
  type Row = Pick<Replica, "editedAt" | "origin" | "supersededBy"> & { proposed: number; history: string };
  const row = db.query(sql).get(memory.id) as Row;
  return {
    record: "memory",
    ...same,
    ...row,
    project: projectId,
    session: host === null || session === null ? null : { host, ref: session },
    proposed: row.proposed > 0,
    history: JSON.parse(row.history),
    clocks: readClocks(db, gid) ?? firstClocks({ ...memory, ...row }),
    acts: readActs(db, gid),
  };
}

export function readProjectRecord(db: Db, { id, name, kind, remote, root }: Project): RecordOf<"project"> {
  // An inode means nothing on another device.
  const keys = "SELECT key FROM project_keys WHERE project_id = ? AND key NOT LIKE 'inode:%' LIMIT 100";
  return { record: "project", id, name, kind, remote, root, keys: selectColumn(db, keys, id) };
}

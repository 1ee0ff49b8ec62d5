/** The store as records, for an export or another device. */
import type { Call } from "../core/event.ts";
import { listProjects, type Project } from "../projects/projects.ts";
import { readActs } from "../store/acts.ts";
import { type Db, selectAs, selectColumn, selectRow, selectRows, selectValue } from "../store/database.ts";
import { buildWhere, isNarrow, type MemoryFilter } from "../store/filter.ts";
import { memoryByGid } from "../store/memories.ts";
import { type EventRow, toEvent } from "../store/turns.ts";
import { type AnyRecord, CITATION_FIELDS, makeHeader, type RecordOf, TURN_FLAGS } from "./records.ts";

/** When each part of a memory last changed. Merging compares the parts separately. */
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

export function* findGids(db: Db, filter: MemoryFilter, order = "project_id, time, id"): Generator<string> {
  const { sql, params } = buildWhere(filter);
  const gids = db.query<{ gid: string }, typeof params>(`SELECT gid FROM memories m WHERE ${sql} ORDER BY ${order}`);
  for (const { gid } of gids.iterate(...params)) yield gid;
}

function readSessions(db: Db, filter: MemoryFilter): RecordOf<"session">[] {
  const { sql, params } = buildWhere({ ...filter, exceptProjects: [] });
  const all = params.length === 0;
  const sessions = `SELECT 'session' AS record, host, ref, project_id AS project, root, attended, ${selectAs(["startedAt", "endedAt", "compactedAt"])}
    FROM sessions ${all ? "" : `WHERE id IN (SELECT session_id FROM memories m WHERE ${sql})`} ORDER BY id`;
  return selectRows<RecordOf<"session">>(db, sessions, ...params).map((row) => ({ ...row, attended: !!row.attended }));
}

/** Each host's parser has its own order of fields, and equal stores should give equal files. */
function sortFields(call: Call): Call {
  return Object.fromEntries(Object.entries(call).sort(([a], [b]) => (a < b ? -1 : 1))) as Call;
}

type TurnRow = RecordOf<"turn"> & Record<"id" | "distilledTo" | "refinedTo", number>;
const TURN_FIELDS = "id gid ref origin root branch opening lineage startedAt lastAt distilledTo summary".split(" ");

/** Every turn of the filter's projects. A narrow filter gets just the events that are evidence for its memories. */
function* readTurns(db: Db, filter: MemoryFilter): Generator<RecordOf<"turn">> {
  const [{ sql, params }, narrow] = [buildWhere(filter), isNarrow(filter)];
  const cited = `SELECT event_id FROM evidence v JOIN memories m ON m.id = v.memory_id WHERE ${sql}`;
  const isCited = `EXISTS (SELECT 1 FROM evidence v CROSS JOIN memories m ON m.id = v.memory_id WHERE event_id = e.id AND ${sql})`;
  const turns = `SELECT 'turn' AS record, ${selectAs([...TURN_FLAGS, ...TURN_FIELDS])}, project_id AS project,
      (SELECT json_object('host', host, 'ref', s.ref) FROM sessions s WHERE s.id = session_id) AS session,
      coalesce((SELECT refined_to FROM refinements WHERE turn_id = m.id), 0) AS refinedTo
    FROM turns m WHERE ${narrow ? `m.id IN (SELECT turn_id FROM events WHERE id IN (${cited}))` : sql} ORDER BY m.id`;
  const events = `SELECT * FROM whole_events e WHERE turn_id = ? ${narrow ? `AND ${isCited}` : ""} ORDER BY id`;
  const citations = `SELECT ${selectAs(CITATION_FIELDS)} FROM citations WHERE event_id = ? ORDER BY id`;
  for (const { id, distilledTo, refinedTo, ...turn } of db.query<TurnRow, typeof params>(turns).iterate(...params)) {
    const wanted = selectRows<EventRow>(db, events, id, ...(narrow ? params : [])).map(toEvent);
    turn.events = wanted.map(({ id: at, ...event }) => ({
      ...event,
      call: event.call && sortFields(event.call),
      distilled: at <= distilledTo,
      refined: at <= refinedTo,
      citations: selectRows(db, citations, at),
    }));
    for (const flag of TURN_FLAGS) turn[flag] = Boolean(turn[flag]);
    const [session, summary] = [turn.session, narrow ? null : turn.summary].map((json) => JSON.parse(String(json)));
    yield { ...turn, session, summary, pending: turn.pending && !narrow };
  }
}

function* readMemories(db: Db, filter: MemoryFilter): Generator<RecordOf<"memory">> {
  const turnGid = "SELECT t.gid FROM memories m JOIN turns t ON t.id = m.turn_id WHERE m.id = ?";
  const eventKeys = "SELECT key FROM evidence v JOIN events e ON e.id = v.event_id WHERE memory_id = ? ORDER BY e.id";
  for (const gid of findGids(db, filter, "id")) {
    const memory = readReplica(db, gid);
    const turn = selectValue<string>(db, turnGid, memory?.id) ?? null;
    if (memory) yield { ...memory, turn, evidence: selectColumn(db, eventKeys, memory.id) };
  }
}

/** Call it in a transaction, so that the records agree with each other. */
export function* formatJsonLines(db: Db, filter: MemoryFilter): Generator<string> {
  const isWanted = (id: number): boolean => id === (filter.projectId ?? id) && !filter.exceptProjects?.includes(id);
  const projects = listProjects(db).filter(({ id }) => isWanted(id));
  const parts: Iterable<AnyRecord>[] = [
    [makeHeader()],
    projects.sort((a, b) => a.id - b.id).map((project) => readProjectRecord(db, project)),
    isNarrow(filter) ? [] : selectRows(db, "SELECT 'tombstone' AS record, key, time FROM tombstones"),
    readSessions(db, filter).filter(({ project }) => project === null || isWanted(project)),
    readTurns(db, filter).filter(({ project }) => isWanted(project)),
    readMemories(db, filter),
    [{ record: "end" }],
  ];
  for (const records of parts) for (const record of records) yield JSON.stringify(record);
}

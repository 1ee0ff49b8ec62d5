/** Choosing memories by what they are, as opposed to what they say. */

import { listProjects } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { type Condition, type MemoryFilter, whereOf } from "../store/filter.ts";
import { SPOKEN } from "../store/migrations/search.ts";

export type TimeOrder = "newest" | "oldest";

const CONCLUDING_PASSAGES = 3;

const byTime = (order: TimeOrder): string => (order === "newest" ? "m.time DESC, m.id DESC" : "m.time, m.id");

function ids(db: Db, sql: string, ...params: Condition["params"]): number[] {
  return db
    .query(sql)
    .values(...params)
    .flat() as number[];
}

/** Those of `candidates` that pass the filter, in their own order or by time. */
export function idsAmong(db: Db, candidates: number[], filter: MemoryFilter, order?: TimeOrder): number[] {
  if (candidates.length === 0) return [];
  const { sql, params } = whereOf(filter);
  const select = `SELECT m.id FROM json_each(?) listed CROSS JOIN memories m ON m.id = listed.value WHERE ${sql}`;
  return ids(db, `${select} ORDER BY ${order ? byTime(order) : "listed.key"}`, JSON.stringify(candidates), ...params);
}

/** The first `count` memories by time. Each project is read from its own index, so the cost follows `count`. */
export function idsByTime(db: Db, filter: MemoryFilter, order: TimeOrder, count: number): number[] {
  const projects = filter.projectId === undefined ? listProjects(db).map(({ id }) => id) : [filter.projectId];
  const found = projects.flatMap((projectId) => {
    const { sql, params } = whereOf({ ...filter, projectId });
    return ids(db, `SELECT id FROM memories m WHERE ${sql} ORDER BY ${byTime(order)} LIMIT ?`, ...params, count);
  });
  return projects.length > 1 ? idsAmong(db, found, {}, order).slice(0, count) : found;
}

/** Where a turn starts and ends. */
export interface Turn {
  id: number;
  /** The first passage of its prompt. */
  prompt: number | null;
  /** The time of its last reply, and that reply's first passage. */
  concludedAt: number | null;
  conclusion: number | null;
}

const ofTurn = (type: string): string => `FROM memories WHERE turn_id = t.id AND ${SPOKEN} AND type = '${type}'`;
const LAST_REPLY = `${ofTurn("reply")} AND time = (SELECT max(time) ${ofTurn("reply")})`;

export function outlineTurns(db: Db, turnIds: number[]): Map<number, Turn> {
  const sql = `SELECT t.id, (SELECT min(+id) ${ofTurn("prompt")}) AS prompt, (SELECT max(time) ${ofTurn("reply")}) AS concludedAt,
    (SELECT min(+id) ${LAST_REPLY}) AS conclusion
    FROM (SELECT DISTINCT value AS id FROM json_each(?)) t`;
  return new Map(
    db
      .query<Turn, [string]>(sql)
      .all(JSON.stringify(turnIds))
      .map((turn) => [turn.id, turn]),
  );
}

/** The first few passages of the last reply in the turn of each of these memories. */
export function findConclusions(db: Db, memories: number[], filter: MemoryFilter): number[] {
  const sql = `SELECT passage.value FROM
    (SELECT DISTINCT turn_id AS id FROM json_each(?) listed CROSS JOIN memories ON memories.id = listed.value) t
    CROSS JOIN json_each((SELECT json_group_array(id) FROM (SELECT id ${LAST_REPLY} ORDER BY +id LIMIT ${CONCLUDING_PASSAGES}))) passage`;
  return idsAmong(db, ids(db, sql, JSON.stringify(memories)), filter);
}

/** All passages of the call that this one is from, if it failed. */
export function listFailedOutput(db: Db, id: number): number[] {
  const sql = `SELECT m.id FROM evidence own CROSS JOIN events e ON e.id = own.event_id CROSS JOIN evidence v ON v.event_id = e.id
    CROSS JOIN memories m ON m.id = v.memory_id WHERE own.memory_id = ? AND e.call ->> 'failed' AND m.kind = 'passage'`;
  return ids(db, sql, id);
}

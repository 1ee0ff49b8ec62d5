/** Choosing memories by what they are, as opposed to what they say. */

import { listProjects } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { buildWhere, type Condition, type MemoryFilter } from "../store/filter.ts";

export type TimeOrder = "newest" | "oldest";

const byTime = (order: TimeOrder): string => (order === "newest" ? "m.time DESC, m.id DESC" : "m.time, m.id");

export function selectIds(db: Db, sql: string, ...params: Condition["params"]): number[] {
  return db
    .query(sql)
    .values(...params)
    .flat() as number[];
}

/** Those of `candidates` that pass the filter, in their own order or by time. */
export function idsAmong(db: Db, candidates: number[], filter: MemoryFilter, order?: TimeOrder): number[] {
  if (candidates.length === 0) return [];
  const { sql, params } = buildWhere(filter);
  const select = `SELECT m.id FROM json_each(?) listed CROSS JOIN memories m ON m.id = listed.value WHERE ${sql}`;
  const sorted = `${select} ORDER BY ${order ? byTime(order) : "listed.key"}`;
  return selectIds(db, sorted, JSON.stringify(candidates), ...params);
}

/** The first `count` memories by time. Each project is read from its own index, so the cost follows `count`. */
export function idsByTime(db: Db, filter: MemoryFilter, order: TimeOrder, count: number): number[] {
  const projects = filter.projectId === undefined ? listProjects(db).map(({ id }) => id) : [filter.projectId];
  const found = projects.flatMap((projectId) => {
    const { sql, params } = buildWhere({ ...filter, projectId });
    return selectIds(db, `SELECT id FROM memories m WHERE ${sql} ORDER BY ${byTime(order)} LIMIT ?`, ...params, count);
  });
  return projects.length > 1 ? idsAmong(db, found, {}, order).slice(0, count) : found;
}

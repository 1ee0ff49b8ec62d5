import type { Db } from "./database.ts";
import { type MemoryFilter, whereOf } from "./filter.ts";
import { listProjects } from "./projects.ts";

/** The first `count` memories by time. Each project is read from its own index, so the cost follows `count`. */
export function idsByTime(db: Db, filter: MemoryFilter, order: "newest" | "oldest", count: number): number[] {
  const projects = filter.projectId === undefined ? listProjects(db).map(({ id }) => id) : [filter.projectId];
  const direction = order === "newest" ? "DESC" : "ASC";
  const rows = projects.flatMap((projectId) => {
    const { sql, params } = whereOf({ ...filter, projectId });
    return db
      .query<{ id: number; time: number }, (string | number)[]>(
        `SELECT id, time FROM memories m WHERE ${sql} ORDER BY time ${direction}, id ${direction} LIMIT ?`,
      )
      .all(...params, count);
  });
  rows.sort((a, b) => (order === "newest" ? -1 : 1) * (a.time - b.time || a.id - b.id));
  return rows.slice(0, count).map(({ id }) => id);
}

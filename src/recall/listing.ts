/** Choosing memories by a filter, whatever their words. */
import { type Db, selectColumn } from "../store/database.ts";
import { buildWhere, type MemoryFilter } from "../store/filter.ts";

const BY_TIME = { newest: "m.time DESC, m.id DESC", oldest: "m.time, m.id" };
type TimeOrder = keyof typeof BY_TIME;

/** Those of `ids` that pass the filter, in their own order or by time. */
export function filterIds(db: Db, ids: number[], filter: MemoryFilter, order?: TimeOrder): number[] {
  const { sql, params } = buildWhere(filter);
  const select = `SELECT m.id FROM json_each(?) listed CROSS JOIN memories m ON m.id = listed.value WHERE ${sql}
    ORDER BY ${order ? BY_TIME[order] : "listed.key"}`;
  return ids.length > 0 ? selectColumn(db, select, ids, ...params) : [];
}

/** A lazy `filterIds`, for a long list. It checks `count` ids first, and doubles the batch each time. */
export function* filterLazily(db: Db, ids: Iterator<number>, filter: MemoryFilter, count: number): Generator<number> {
  for (let size = count; ; size *= 2) {
    const batch = Iterator.from(ids).chunks(size).next().value;
    if (!batch) return;
    yield* filterIds(db, batch, filter);
  }
}

/** The first `count` memories by time. Each project is read from its own index, so the cost follows `count`. */
export function listByTime(db: Db, filter: MemoryFilter, order: TimeOrder, count: number): number[] {
  const projects = filter.projectId === undefined ? selectColumn(db, "SELECT id FROM projects") : [filter.projectId];
  const found = projects.flatMap((projectId) => {
    const { sql, params } = buildWhere({ ...filter, projectId });
    const select = `SELECT id FROM memories m WHERE ${sql} ORDER BY ${BY_TIME[order]} LIMIT ?`;
    return selectColumn(db, select, ...params, count);
  });
  return projects.length > 1 ? filterIds(db, found, {}, order).slice(0, count) : found;
}

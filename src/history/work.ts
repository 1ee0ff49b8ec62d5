import type { Memory } from "../core/memory.ts";
import type { Db } from "../store/database.ts";
import { type MemoryFilter, whereOf } from "../store/filter.ts";
import { type MemoryRow, SELECT_MEMORIES, toMemory } from "../store/memories.ts";

/** The summaries and current observations of this user's own sessions, oldest first. */
export function workOf(db: Db, filter: MemoryFilter): Memory[] {
  const { sql, params } = whereOf(filter);
  return db
    .query<MemoryRow, (string | number)[]>(
      `${SELECT_MEMORIES} WHERE m.kind != 'passage' AND m.superseded_at IS NULL AND m.provenance != 'teammate'
       AND ${sql} ORDER BY m.time, m.id`,
    )
    .all(...params)
    .map(toMemory);
}

import type { Memory } from "../core/memory.ts";
import type { Db } from "../store/database.ts";
import { type MemoryRow, SELECT_MEMORIES, toMemory } from "../store/memories.ts";

/** The observations and summaries that meet an SQL condition on `m`, oldest first, without proposals. */
export function selectFacts(db: Db, condition: string, ...params: (string | number)[]): Memory[] {
  const sql = `${SELECT_MEMORIES} WHERE m.kind != 'passage' AND NOT m.proposed AND ${condition} ORDER BY +m.time, m.id`;
  return db
    .query<MemoryRow, typeof params>(sql)
    .all(...params)
    .map(toMemory);
}

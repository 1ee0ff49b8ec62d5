import type { Db } from "./database.ts";
import { type MemoryFilter, whereOf } from "./filter.ts";

const ORDERS = {
  relevance: "bm25(keywords) * iif(m.superseded_at IS NULL, 1, 0.5)",
  newest: "m.time DESC",
  oldest: "m.time",
};

export function idsByKeywords(
  db: Db,
  words: string[],
  filter: MemoryFilter,
  order: keyof typeof ORDERS,
  count: number,
): number[] {
  const { sql, params } = whereOf(filter);
  return db
    .query<{ id: number }, (string | number)[]>(
      `SELECT m.id FROM keywords CROSS JOIN memories m ON m.id = keywords.rowid
       WHERE keywords MATCH ? AND ${sql} ORDER BY ${ORDERS[order]}, m.id LIMIT ?`,
    )
    .all(words.map((word) => `"${word}"`).join(" OR "), ...params, count)
    .map(({ id }) => id);
}

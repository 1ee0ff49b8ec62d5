import { type Db, write } from "./database.ts";
import { entriesOf } from "./migrations/search.ts";

const HELD = "FROM memories m NOT INDEXED WHERE id > (SELECT after FROM keywords_held)";

/**
 * Runs `work` in a write transaction, and indexes the memories that it adds in one step at its end. FTS5 writes a
 * segment for every statement that feeds it, so for many memories this is several times faster.
 */
export function indexingTogether<Result>(db: Db, work: () => Result): Result {
  return write(db, () => {
    db.query("INSERT INTO keywords_held SELECT coalesce(max(id), 0) FROM memories").run();
    const result = work();
    db.query(`INSERT INTO keywords (rowid, title, text, terms) ${entriesOf("m", HELD)} ORDER BY 1`).run();
    db.query(
      `INSERT INTO keyword_counts SELECT project_id, count(*) ${HELD} GROUP BY project_id
       ON CONFLICT DO UPDATE SET memories = memories + excluded.memories`,
    ).run();
    db.query("DELETE FROM keywords_held").run();
    return result;
  });
}

/** Keeping the keyword index true where its triggers are too slow, or not enough. */
import { type Db, write } from "./database.ts";
import { extentOf } from "./keywords.ts";
import { entryOf } from "./migrations/search.ts";

const HELD = "FROM memories m NOT INDEXED WHERE id > (SELECT after FROM keywords_held)";

/**
 * Runs `work` in a write transaction, and indexes the memories that it adds in one step at its end. FTS5 writes a
 * segment for every statement that feeds it, so for many memories this is several times faster.
 */
export function indexingTogether<Result>(db: Db, work: () => Result): Result {
  return write(db, () => {
    db.query("INSERT INTO keywords_held SELECT coalesce(max(id), 0) FROM memories").run();
    const result = work();
    db.query(`INSERT INTO keywords (rowid, title, text, terms) SELECT ${entryOf("m")} ${HELD} ORDER BY 1`).run();
    db.query(
      `INSERT INTO keyword_counts SELECT project_id, count(*) ${HELD} GROUP BY project_id
       ON CONFLICT DO UPDATE SET memories = memories + excluded.memories`,
    ).run();
    db.query("DELETE FROM keywords_held").run();
    return result;
  });
}

/** Taking one memory out of the index in place costs as much as writing this many again. */
const REWRITES_PER_DELETE = 250;
const FEW_MEMORIES = 200;

/**
 * Runs `work`, which deletes or moves `count` memories. When they are many, their entries are only marked, and the
 * whole index is then written again without them. Call it inside a write transaction.
 */
export function unindexingTogether(db: Db, count: number, work: () => void): void {
  const many = count > Math.max(FEW_MEMORIES, extentOf(db, undefined).memories / REWRITES_PER_DELETE);
  if (many) db.run("INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 0)");
  work();
  if (many)
    db.run(`INSERT INTO keywords (keywords) VALUES ('optimize');
      INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1)`);
}

/** Makes the index and its counts again from the memories. */
export function reindex(db: Db): void {
  db.run(`INSERT INTO keywords (keywords) VALUES ('rebuild'); DELETE FROM keyword_counts;
    INSERT INTO keyword_counts SELECT project_id, count(*) FROM memories GROUP BY project_id`);
}

/** Any large file holds shorter runs of letters by chance. */
const TELLING_BYTES = 4;

/**
 * Even with `secure-delete`, FTS5 keeps the start of each page's first word after that word is gone. When one starts
 * no word any more, this has all pages written again, which FTS5 does only for an index of several segments.
 */
export function purgeIndex(db: Db): void {
  db.run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.words USING fts5vocab (main, keywords, instance)");
  const starts = `SELECT DISTINCT CAST(substr(term, 2) AS TEXT) AS start FROM keywords_idx WHERE length(term) > ${TELLING_BYTES}`;
  const next = "SELECT CAST(term AS BLOB) FROM words WHERE term >= start LIMIT 1";
  const stale = `SELECT 1 FROM (${starts}) WHERE instr((${next}), CAST(start AS BLOB)) IS NOT 1`;
  if (!db.query(`${stale} LIMIT 1`).get()) return;
  write(db, () =>
    db.run(`INSERT INTO keywords (rowid, text) VALUES (0, 'x'); INSERT INTO keywords (keywords) VALUES ('optimize');
      INSERT INTO keywords (keywords, rowid, text) VALUES ('delete', 0, 'x')`),
  );
}

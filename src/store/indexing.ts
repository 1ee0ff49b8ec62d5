/** Updates the keyword index in the cases where its triggers are too slow, or leave deleted words behind. */
import { fold, listAlternateSpellings, splitIdentifier, splitWords } from "../core/terms.ts";
import { type Db, hasRow, run, selectRows, write } from "./database.ts";
import { measureIndex, openVocabulary } from "./keywords.ts";
import { INDEX_ENTRIES } from "./migrations/passages.ts";
import { readState, writeState } from "./state.ts";

const WHERE_UNINDEXED = "WHERE id > (SELECT after FROM keywords_held)";
const COUNT_UNINDEXED = `INSERT INTO keyword_counts SELECT project_id, count(*) FROM memories NOT INDEXED ${WHERE_UNINDEXED}
  GROUP BY project_id ON CONFLICT DO UPDATE SET memories = memories + excluded.memories`;

/**
 * Runs `work` in a write transaction, and indexes the memories that it adds in one step at its end. FTS5 writes a
 * segment for every statement that feeds it, so for many memories this is several times faster.
 */
export function indexAfterwards<Result>(db: Db, work: () => Result): Result {
  return write(db, () => {
    run(db, "INSERT INTO keywords_held SELECT coalesce(max(id), 0) FROM memories");
    const result = work();
    run(db, `${INDEX_ENTRIES} ${WHERE_UNINDEXED} ORDER BY key`);
    run(db, COUNT_UNINDEXED);
    run(db, "DELETE FROM keywords_held");
    return result;
  });
}

/** Securely deleting one memory from the index takes as long as indexing this many. */
const REWRITES_PER_DELETE = 250;
const FEW_MEMORIES = 200;
const REBUILT_MEMORIES = 2000;
const REBUILD = "INSERT INTO keywords (keywords) VALUES ('rebuild')";

/** False for a store that was made with a SQLite too old for `secure-delete`. */
function hasSecureDelete(db: Db): boolean {
  return hasRow(db, "SELECT 1 FROM keywords_config WHERE k = 'secure-delete' AND v = 1");
}

/**
 * FTS5's `optimize` drops deleted words only when it merges segments of different levels. So `merge` runs twice: the
 * first run leaves the index on a higher level than the dummy entry that the second adds, unless the index is tiny.
 */
function rewriteIndex(db: Db): void {
  const merge = `INSERT INTO keywords (rowid, text) VALUES (0, 'x'); INSERT INTO keywords (keywords) VALUES ('optimize');
    INSERT INTO keywords (keywords, rowid, text) VALUES ('delete', 0, 'x');`;
  // Without `secure-delete`, moving entries between pages left copies of them, which only a rebuild clears.
  const rebuilds = !hasSecureDelete(db) || measureIndex(db).memories < REBUILT_MEMORIES;
  db.run(rebuilds ? REBUILD : merge.repeat(2));
}

/**
 * Runs `work`, which deletes or moves `count` memories. When they are many, their index entries are only marked as
 * deleted, and the whole index is then rewritten without them. Call it inside a write transaction.
 */
export function unindexInBulk(db: Db, count: number, work: () => void): void {
  const few = Math.max(FEW_MEMORIES, measureIndex(db).memories / REWRITES_PER_DELETE);
  const many = count > few && hasSecureDelete(db);
  if (many) db.run("INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 0)");
  work();
  if (!many) return;
  db.run("INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1)");
  rewriteIndex(db);
}

/** Rebuilds the keyword index and its counts from the memories. */
export function reindex(db: Db): void {
  db.run(`${REBUILD}; DELETE FROM keyword_counts;
    INSERT INTO keyword_counts SELECT project_id, count(*) FROM memories GROUP BY project_id`);
}

const RESPELL_BATCH = 2000;

/** Adds other spellings as search terms to a batch of memories that lack them. Returns whether any are left. */
export function respellOldMemories(db: Db): boolean {
  const last = readState<number>(db, "respell");
  if (!last) return false;
  const before = Math.max(0, last - RESPELL_BATCH);
  write(db, () => {
    const sql = "SELECT id, title || ' ' || text || ' ' || terms AS text FROM memories WHERE id > ? AND id <= ?";
    for (const { id, text } of selectRows<{ id: number; text: string }>(db, sql, before, last)) {
      const words = listAlternateSpellings(text).join(" ");
      if (words) run(db, "UPDATE memories SET terms = terms || ' ' || ? WHERE id = ?", words, id);
    }
    writeState(db, "respell", before || undefined);
  });
  return before > 0;
}

/** A shorter page label reveals nothing, since any large file holds such runs of letters by chance. */
const REVEALING_BYTES = 4;

/** Whether an FTS5 page is still labelled with the start of a deleted word, which `secure-delete` does not clear. */
function hasDeletedWordInLabel(db: Db, removed: string = ""): boolean {
  const words = splitWords(removed).flatMap((word) => [word, ...splitIdentifier(word)]);
  const starts = removed ? [...new Set(words.map((word) => fold(word).slice(0, 3)))] : null;
  // Outside ASCII, FTS5 may spell a word otherwise than `fold` does, so all such labels are checked.
  const labels = `SELECT DISTINCT CAST(substr(term, 2) AS TEXT) AS label FROM keywords_idx WHERE length(term) > ${REVEALING_BYTES}
    AND (?1 IS NULL OR substr(label, 1, 3) IN (SELECT value FROM json_each(?1)) OR ?2 AND unicode(label) > 127)`;
  const inUse = `SELECT 1 FROM ${openVocabulary(db, "instance")} WHERE term BETWEEN label AND label || x'ff'`;
  return hasRow(db, `SELECT 1 FROM (${labels}) WHERE NOT EXISTS (${inUse})`, starts, /[^\0-~]/.test(removed));
}

/** Removes every trace of deleted words from the index. Passing the `removed` text makes the check faster. */
export function purgeIndex(db: Db, removed?: string): void {
  if (!hasSecureDelete(db) || hasDeletedWordInLabel(db, removed)) write(db, () => rewriteIndex(db));
}

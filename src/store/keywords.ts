/** Reads the keyword index, only to learn which memories hold a term. FTS5's ranking would read a row per match. */
import { type Db, selectColumn, selectRow, selectValue } from "./database.ts";
import { PROJECT_SHIFT, SOURCES } from "./migrations/passages.ts";

/** A memory that holds a term, and its kind of text, packed as `id * SOURCES.length + index in SOURCES`. */
export type Posting = number;

/** Matches memories with all the words of `all`, or any of `or`. Each must be one word, as `splitWords` gives. */
export interface Lookup {
  all: string[];
  /** Each of `all` may be only the start of a word. */
  prefix?: boolean;
  or?: string[];
}

export const postingId = (posting: Posting): number => Math.floor(posting / SOURCES.length);

/** Oldest first within a project. Words are always quoted, so no text is ever read as FTS5 syntax. */
export function findPostings(db: Db, { all, prefix, or = [] }: Lookup, projectId?: number, limit = -1): Posting[] {
  const inProject = `AND rowid BETWEEN ?3 << ${PROJECT_SHIFT} AND (?3 + 1) << ${PROJECT_SHIFT}`;
  // With a bare parameter as its limit, SQLite would prepare the statement again for each call.
  const sql = `SELECT json_group_array(key & ${2 ** PROJECT_SHIFT - 1}) FROM (SELECT rowid AS key FROM keywords
    WHERE keywords MATCH ?1 ${projectId === undefined ? "AND ?3 IS NULL" : inProject} LIMIT ?2 + 0)`;
  const required = all.map((word) => `"${word}"${prefix ? "*" : ""}`).join(" AND ");
  const match = [required, ...or.map((word) => `"${word}"`)].join(" OR ");
  return JSON.parse(selectValue<string>(db, sql, match, limit, projectId) ?? "[]") as Posting[];
}

/** Creates a temporary table of the index's stems and returns its name. `instance` has a row per stem and memory. */
export function openVocabulary(db: Db, rows: "row" | "instance"): string {
  db.run(`CREATE VIRTUAL TABLE IF NOT EXISTS temp.words_${rows} USING fts5vocab (main, keywords, ${rows})`);
  return `words_${rows}`;
}

/** The words in the keyword index that begin with `start`, commonest first. "Running" is indexed as "run". */
export function listIndexedWords(db: Db, start: string): string[] {
  const sql = `SELECT term FROM ${openVocabulary(db, "row")} WHERE term >= ?1 AND term < ?1 || char(65535) ORDER BY doc DESC`;
  return selectColumn<string>(db, sql, start);
}

/** How many memories the project has, or all projects, and the highest id in the store. */
export function measureIndex(db: Db, projectId?: number): Record<"memories" | "lastId", number> {
  const sql = `SELECT total(memories) AS memories, (SELECT coalesce(max(id), 0) FROM memories) AS lastId
    FROM keyword_counts WHERE project_id = coalesce(?, project_id)`;
  return selectRow(db, sql, projectId) ?? { memories: 0, lastId: 0 };
}

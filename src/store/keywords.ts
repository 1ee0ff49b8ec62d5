/** Reading the keyword index. It says only which memories hold a term, since its own ranking reads a row for each. */
import type { Db } from "./database.ts";
import { PROJECT_SHIFT, SESSION_TAGS, tagOf } from "./migrations/search.ts";

/** A memory's id times `SESSION_TAGS`, plus its session's tag, which is 0 for no session. */
export type Posting = number;

export { SESSION_TAGS, tagOf };

/** Words that follow one another. With `prefix`, the last may go on. */
export interface Phrase {
  words: string;
  prefix?: boolean;
  /** Words that count as well. */
  or?: string[];
}

const EVERYWHERE = "AND ?3 IS NULL";
const IN_PROJECT = `AND rowid BETWEEN ?3 << ${PROJECT_SHIFT} AND (?3 + 1) << ${PROJECT_SHIFT}`;

/** Oldest first within a project. A phrase is always quoted, so no text is ever read as FTS5 syntax. */
export function postingsOf(
  db: Db,
  { words, prefix, or = [] }: Phrase,
  projectId: number | undefined,
  limit = -1,
): Posting[] {
  const sql = `SELECT json_group_array(key & ${2 ** PROJECT_SHIFT - 1}) AS postings FROM
    (SELECT rowid AS key FROM keywords WHERE keywords MATCH ?1 ${projectId === undefined ? EVERYWHERE : IN_PROJECT} LIMIT ?2)`;
  const quoted = (text: string): string => `"${text.replaceAll('"', " ")}"`;
  const match = [quoted(words) + (prefix ? "*" : ""), ...or.map(quoted)].join(" OR ");
  const row = db.query<{ postings: string }, [string, number, number | null]>(sql).get(match, limit, projectId ?? null);
  return JSON.parse(row?.postings ?? "[]") as Posting[];
}

export interface Extent {
  /** How many memories the project has, or all projects. */
  memories: number;
  lastId: number;
}

export function extentOf(db: Db, projectId: number | undefined): Extent {
  const sql = `SELECT total(memories) AS memories, (SELECT coalesce(max(id), 0) FROM memories) AS lastId
    FROM keyword_counts WHERE project_id = coalesce(?, project_id)`;
  return db.query(sql).get(projectId ?? null) as Extent;
}

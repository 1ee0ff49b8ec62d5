/** Choosing memories by what they are, as opposed to what they say. */

import { listProjects } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { type Condition, type MemoryFilter, whereOf } from "../store/filter.ts";
import { SPOKEN } from "../store/migrations/search.ts";

export type TimeOrder = "newest" | "oldest";

const GIST_MEMORIES = 4;

const byTime = (order: TimeOrder): string => (order === "newest" ? "m.time DESC, m.id DESC" : "m.time, m.id");

function ids(db: Db, sql: string, ...params: Condition["params"]): number[] {
  return db
    .query(sql)
    .values(...params)
    .flat() as number[];
}

/** Those of `candidates` that pass the filter, in their own order or by time. */
export function idsAmong(db: Db, candidates: number[], filter: MemoryFilter, order?: TimeOrder): number[] {
  const { sql, params } = whereOf(filter);
  const select = `SELECT m.id FROM json_each(?) listed CROSS JOIN memories m ON m.id = listed.value WHERE ${sql}`;
  return ids(db, `${select} ORDER BY ${order ? byTime(order) : "listed.key"}`, JSON.stringify(candidates), ...params);
}

/** The first `count` memories by time. Each project is read from its own index, so the cost follows `count`. */
export function idsByTime(db: Db, filter: MemoryFilter, order: TimeOrder, count: number): number[] {
  const projects = filter.projectId === undefined ? listProjects(db).map(({ id }) => id) : [filter.projectId];
  const found = projects.flatMap((projectId) => {
    const { sql, params } = whereOf({ ...filter, projectId });
    return ids(db, `SELECT id FROM memories m WHERE ${sql} ORDER BY ${byTime(order)} LIMIT ?`, ...params, count);
  });
  return projects.length > 1 ? idsAmong(db, found, {}, order).slice(0, count) : found;
}

/** The first passage of the last reply in a turn. */
export function answerOf(db: Db, turnId: number): number | undefined {
  const sql = `SELECT id FROM memories WHERE turn_id = ? AND ${SPOKEN} AND type = 'reply' ORDER BY time DESC, id LIMIT 1`;
  return ids(db, sql, turnId)[0];
}

/** For the turn of each of these memories, the first few that say what it asked and how it ended. */
export function gistsOfTurns(db: Db, memories: number[]): number[] {
  const ofTurn = `FROM memories WHERE turn_id = t.id AND ${SPOKEN}`;
  const sql = `SELECT gist.value FROM
    (SELECT DISTINCT turn_id AS id FROM json_each(?) listed CROSS JOIN memories ON memories.id = listed.value) t
    CROSS JOIN json_each((SELECT json_group_array(id) FROM (SELECT id ${ofTurn}
      AND (type != 'reply' OR time = (SELECT max(time) ${ofTurn} AND type = 'reply')) ORDER BY +id LIMIT ${GIST_MEMORIES}))) gist`;
  return ids(db, sql, JSON.stringify(memories));
}

/** The current decisions, rules and gotchas about a file, most valuable first. */
export function adviceOn(db: Db, projectId: number, file: string, limit: number): number[] {
  const sql = `SELECT id FROM memories INDEXED BY memories_about_files WHERE project_id = ? AND kind = 'observation' AND superseded_at IS NULL AND files != '[]'
    AND (type = 'decision' OR role IN ('decision', 'rule', 'note', 'gotcha') OR instr(concepts, '"gotcha"')) AND instr(files, ?)
    ORDER BY pinned DESC, weight DESC, time DESC LIMIT ?`;
  return ids(db, sql, projectId, JSON.stringify(file), limit);
}

/** Each current fix with its error, newest first. The index holds all of it. */
export function knownErrors(db: Db, projectId: number): { id: number; error: string | null }[] {
  const sql = `SELECT id, fields ->> 'error' AS error FROM memories INDEXED BY memories_errors
    WHERE project_id = ? AND role IN ('fix', 'gotcha') AND superseded_at IS NULL ORDER BY time DESC`;
  return db.query<{ id: number; error: string | null }, [number]>(sql).all(projectId);
}

/** When a session's own context window was last compacted, or 0. */
export function compactedAt(db: Db, sessionId: number): number {
  const sql = `SELECT e.time FROM turns t CROSS JOIN events e ON e.turn_id = t.id WHERE t.session_id = ? AND e.agent IS NULL
    AND (e.kind = 'compact' OR (e.kind = 'start' AND e.text = 'compact')) ORDER BY t.started_at DESC, e.time DESC LIMIT 1`;
  return ids(db, sql, sessionId)[0] ?? 0;
}

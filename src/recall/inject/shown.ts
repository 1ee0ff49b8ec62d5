/** What each context window has been given, so that nothing is injected twice. */

import type { Memory } from "../../core/memory.ts";
import { estimateTokens } from "../../core/text.ts";
import { type Db, isStoreFailure } from "../../store/database.ts";

/** A session's own context window, or a subagent's. */
export interface Window {
  sessionId: number;
  agent: string;
}

export function shownIn(db: Db, { sessionId, agent }: Window): Set<number> {
  const sql = "SELECT memory_id FROM shown WHERE session_id = ? AND agent = ?";
  return new Set(db.query(sql).values(sessionId, agent).flat().map(Number));
}

export function noteShown(db: Db, { sessionId, agent }: Window, ids: number[]): void {
  const sql = "INSERT OR IGNORE INTO shown SELECT ?, ?, value FROM json_each(?)";
  db.query(sql).run(sessionId, agent, JSON.stringify(ids));
}

/** After a compaction the window has lost what it was shown. */
export function clearShown(db: Db, { sessionId, agent }: Window): void {
  db.query("DELETE FROM shown WHERE session_id = ? AND agent = ?").run(sessionId, agent);
}

export function noteBriefed(db: Db, sessionId: number, time: number): void {
  db.query("UPDATE sessions SET briefed_at = ? WHERE id = ?").run(time, sessionId);
}

/** One hook's answer, or with the occasion `open` the memories that an agent asked for by id. */
export interface Told {
  projectId: number;
  sessionId?: number;
  occasion: string;
  ids: number[];
  text: string;
}

/** Adds a row to what `mem log` shows and `mem stats` counts. */
export function noteTold(db: Db, { projectId, sessionId, occasion, ids, text }: Told): void {
  // A memory that was told in full is also noted under its negative id.
  const told = JSON.stringify([...new Set(ids.map(Math.abs))]);
  const sql = "INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?)";
  db.query(sql).run(Date.now(), projectId, sessionId ?? null, occasion, told, estimateTokens(text));
}

/** Best effort, since the caller only reads and may have a store that it cannot write. */
export function noteOpened(db: Db, memories: Memory[]): void {
  try {
    db.run("PRAGMA busy_timeout = 100");
    for (const [projectId, own] of Map.groupBy(memories, (memory) => memory.projectId))
      noteTold(db, { projectId, occasion: "open", ids: own.map(({ id }) => id), text: "" });
  } catch (error) {
    if (!isStoreFailure(error)) throw error;
  }
}

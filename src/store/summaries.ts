import type { Memory } from "../core/memory.ts";
import { HAS_ACTS } from "./acts.ts";
import type { Db } from "./database.ts";
import { memoriesById } from "./memories.ts";

/** claude-mem's summaries are each of one turn, and must not be rewritten as the session's. */
const OWN = `SELECT id FROM memories INDEXED BY memories_summaries
  WHERE kind = 'summary' AND session_id = ? AND project_id = ? AND observer != 'claude-mem'`;

/** A session's summary of its work in one project. */
export function findSummary(db: Db, sessionId: number, projectId: number): Memory | undefined {
  const row = db.query<{ id: number }, [number, number]>(`${OWN} ORDER BY time DESC`).get(sessionId, projectId);
  return row ? memoriesById(db, [row.id])[0] : undefined;
}

/** One that the user has acted on stays. */
export function dropSummary(db: Db, sessionId: number, projectId: number): void {
  db.query(`DELETE FROM memories WHERE id IN (${OWN}) AND NOT ${HAS_ACTS}`).run(sessionId, projectId);
}

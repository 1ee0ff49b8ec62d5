import type { Memory } from "../core/memory.ts";
import type { Db } from "../store/database.ts";

/** Observations, summaries, and the first passage of each prompt. */
const MILESTONES = `m.project_id = ?1 AND (m.kind != 'passage' OR m.type = 'prompt' AND NOT EXISTS (
  SELECT 1 FROM memories o WHERE o.session_id = m.session_id AND o.time = m.time AND o.type = 'prompt' AND o.id < m.id))`;
const CONVERSATION = "m.session_id = ?5 AND +m.project_id = ?1 AND m.kind = 'passage'";

/** The neighbours on one side, nearest first: of a passage in its conversation, of any other memory in its project. */
export function idsBeside(db: Db, anchor: Memory, side: "before" | "after", count: number): number[] {
  const [compare, order] = side === "before" ? ["<", "DESC"] : [">", "ASC"];
  const session = anchor.kind === "passage" && anchor.sessionId !== null ? [anchor.sessionId] : [];
  return db
    .query<{ id: number }, number[]>(
      `SELECT id FROM memories m WHERE ${session.length > 0 ? CONVERSATION : MILESTONES}
       AND time ${compare}= ?2 AND (time, id) ${compare} (?2, ?3) ORDER BY time ${order}, id ${order} LIMIT ?4`,
    )
    .all(anchor.projectId, anchor.time, anchor.id, count, ...session)
    .map(({ id }) => id);
}

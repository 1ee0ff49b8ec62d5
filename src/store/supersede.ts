/** A superseded memory stays as history that points to what took its place. */
import type { Db } from "./database.ts";

/** Marks a memory as no longer current. `by` is null when nothing replaces it, as with a finished to-do. */
export function supersede(db: Db, id: number, by: number | null, time: number): void {
  db.query("UPDATE memories SET superseded_at = ?, superseded_by = ? WHERE id = ? AND id IS NOT ?2").run(time, by, id);
}

function neighbour(db: Db, id: number, side: "before" | "after"): { id: number; time: number; own: number } | null {
  const [compare, order] = side === "before" ? ["<", "DESC"] : [">", "ASC"];
  return db
    .query<{ id: number; time: number; own: number }, [number]>(
      `SELECT other.id, other.time, me.time AS own FROM memories me JOIN memories other
       ON other.project_id = me.project_id AND other.subject = me.subject AND other.author IS me.author
       WHERE me.id = ?1 AND other.time ${compare}= me.time AND (other.time, other.id) ${compare} (me.time, ?1)
       ORDER BY other.time ${order}, other.id ${order} LIMIT 1`,
    )
    .get(id);
}

function supersedeUnlessPinned(db: Db, id: number, by: number, time: number): void {
  db.query("UPDATE memories SET superseded_at = ?, superseded_by = ? WHERE id = ? AND NOT pinned").run(time, by, id);
}

/** Links a memory between the older and the newer one of its subject. History may arrive in any order. */
export function takePlaceInSubject(db: Db, id: number): void {
  const [before, after] = [neighbour(db, id, "before"), neighbour(db, id, "after")];
  if (before) supersedeUnlessPinned(db, before.id, id, before.own);
  if (after) supersedeUnlessPinned(db, id, after.id, after.time);
}

/** Before a memory is deleted: those that it superseded point to its successor, or are current again. */
export function leaveSubject(db: Db, id: number): void {
  db.query(
    `UPDATE memories SET (superseded_at, superseded_by) = (SELECT superseded_at, superseded_by FROM memories WHERE id = ?1)
     WHERE superseded_by = ?1`,
  ).run(id);
}

/** Closes a subject with no new answer. `by` is the memory that tells how it ended, if there is one. */
export function resolveSubject(db: Db, projectId: number, subject: string, by: number | null, time: number): void {
  db.query(
    `UPDATE memories SET superseded_at = ?1, superseded_by = ?2
     WHERE project_id = ?3 AND subject = ?4 AND time <= ?1 AND superseded_at IS NULL AND NOT pinned`,
  ).run(time, by, projectId, subject);
}

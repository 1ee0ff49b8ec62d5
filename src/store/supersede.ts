/** A superseded memory stays as history that points to what took its place. */
import type { Db } from "./database.ts";
import { outdateEchoes } from "./echoes.ts";

/** Marks a memory as no longer current. `by` is null when nothing replaces it, as with a finished to-do. */
export function supersede(db: Db, id: number, by: number | null, time: number, reason?: string): void {
  const sql = "UPDATE memories SET superseded_at = ?, superseded_by = ?, reason = ? WHERE id = ? AND id IS NOT ?2";
  db.query(sql).run(time, by, reason ?? null, id);
  outdateEchoes(db, id);
}

interface Neighbour {
  id: number;
  time: number;
  /** The provenance of the memory that it is a neighbour of. */
  mine: string;
}

/** The nearest memory of the same subject that this one may supersede, or be superseded by. Only the user overrules the user. */
function neighbour(db: Db, id: number, side: "before" | "after", also = "TRUE"): Neighbour | null {
  const [compare, order, older, newer] = side === "before" ? ["<", "DESC", "other", "me"] : [">", "ASC", "me", "other"];
  return db
    .query<Neighbour, [number]>(
      `SELECT other.id, other.time, me.provenance AS mine FROM memories me
       CROSS JOIN memories other INDEXED BY memories_by_subject
       ON other.project_id = me.project_id AND other.subject = me.subject AND other.author IS me.author
       WHERE me.id = ?1 AND other.time ${compare}= me.time AND (other.time, other.id) ${compare} (me.time, ?1)
         AND (${older}.provenance != 'user' OR ${newer}.provenance = 'user') AND ${also}
       ORDER BY other.time ${order}, other.id ${order} LIMIT 1`,
    )
    .get(id);
}

/** Supersedes a current memory if its subject has a newer one. */
export function yieldToNewer(db: Db, id: number): void {
  const after = neighbour(db, id, "after");
  const sql = `UPDATE memories SET superseded_at = ?1, superseded_by = ?2
    WHERE id = ?3 AND NOT pinned AND coalesce(superseded_at, ?1) >= ?1`;
  if (after && db.query(sql).run(after.time, after.id, id).changes > 0) outdateEchoes(db, id);
}

/** Links a memory between the older and the newer ones of its subject. History may arrive in any order. */
export function takePlaceInSubject(db: Db, id: number): void {
  const before = neighbour(db, id, "before");
  // The user's last word may lie further back than the nearest memory, since those of tools leave it current.
  const said = before?.mine === "user" ? neighbour(db, id, "before", "other.provenance = 'user'") : null;
  for (const older of [before, said]) if (older) yieldToNewer(db, older.id);
  yieldToNewer(db, id);
}

/** After two projects are joined, each subject may have two current answers. */
export function settleSubjects(db: Db, projectId: number): void {
  const sql = "SELECT id FROM memories WHERE project_id = ? AND subject IS NOT NULL AND superseded_at IS NULL";
  for (const { id } of db.query<{ id: number }, [number]>(sql).all(projectId)) yieldToNewer(db, id);
}

/** Before a memory is deleted: those that it superseded point to its successor, or are current again. */
export function leaveSubject(db: Db, id: number): void {
  db.query(
    `UPDATE memories SET (superseded_at, superseded_by) = (SELECT superseded_at, superseded_by FROM memories WHERE id = ?1)
     WHERE superseded_by = ?1`,
  ).run(id);
}

/** Closes a subject with no new answer. `by` is the memory that tells how it ended, if there is one. */
export function resolveSubject(
  db: Db,
  projectId: number,
  subject: string,
  by: number | null,
  time: number,
  reason?: string,
): void {
  const open = `SELECT id FROM memories INDEXED BY memories_by_subject
    WHERE project_id = ? AND subject = ? AND time <= ? AND superseded_at IS NULL AND NOT pinned`;
  for (const { id } of db.query<{ id: number }, [number, string, number]>(open).all(projectId, subject, time))
    supersede(db, id, by, time, reason);
}

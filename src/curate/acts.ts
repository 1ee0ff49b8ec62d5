/** The user's acts on a memory's status and scope. */
import { DONE, type Scope } from "../core/facts.ts";
import type { Db } from "../store/database.ts";
import { supersede } from "../store/supersede.ts";

/** Stops telling a memory. Nothing is deleted. */
export function retire(db: Db, id: number, reason: string = "retired by the user"): void {
  supersede(db, id, null, Date.now(), reason);
}

/** Closes a to-do. */
export function finish(db: Db, id: number): void {
  retire(db, id, DONE);
}

/** Makes a retired or finished memory current again. */
export function restore(db: Db, id: number): void {
  db.query("UPDATE memories SET superseded_at = NULL, superseded_by = NULL, reason = NULL WHERE id = ?").run(id);
}

/** Makes a proposed rule the user's own, and puts it in force. */
export function accept(db: Db, id: number): void {
  db.query("UPDATE memories SET proposed = 0, provenance = 'user' WHERE id = ?").run(id);
}

export function setScope(db: Db, id: number, scope: Scope): void {
  db.query("UPDATE memories SET scope = ? WHERE id = ?").run(scope, id);
}

import { type Db, IN, write } from "../store/database.ts";

/** Empties the events of up to `limit` old turns, and returns how many. Keys stay, so nothing is captured twice. */
export function pruneTurns(db: Db, before: number, limit: number): number {
  return write(db, () => {
    const old = "SELECT id FROM turns WHERE NOT pruned AND pending = 0 AND last_at < ? LIMIT ?";
    const turns = db.query(old).values(before, limit).flat();
    const blank = "text = '', pieces = NULL, call = json_set(call, '$.input', '', '$.purpose', '')";
    db.query(`UPDATE events SET ${blank} WHERE turn_id ${IN}`).run(JSON.stringify(turns));
    db.query(`UPDATE turns SET pruned = 1 WHERE id ${IN}`).run(JSON.stringify(turns));
    return turns.length;
  });
}

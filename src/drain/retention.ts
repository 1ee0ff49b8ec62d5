import { DAY_MS } from "../core/time.ts";
import { type Db, IN_LIST, run, selectColumn, write } from "../store/database.ts";
import { respellOldMemories } from "../store/indexing.ts";
import type { Pass } from "../store/pass.ts";

const TURNS_PER_TRANSACTION = 100;

/** Empties the events of a batch of old turns, and returns how many. Keys stay, so nothing is captured twice. */
function pruneTurns(db: Db, before: number): number {
  return write(db, () => {
    const old = "SELECT id FROM turns WHERE NOT pruned AND pending = 0 AND last_at < ? LIMIT ?";
    const turns = selectColumn(db, old, before, TURNS_PER_TRANSACTION);
    const blank = "text = '', pieces = NULL, call = json_set(call, '$.input', '', '$.purpose', '')";
    run(db, `UPDATE events SET ${blank} WHERE turn_id ${IN_LIST}`, turns);
    run(db, `UPDATE turns SET pruned = 1 WHERE id ${IN_LIST}`, turns);
    return turns.length;
  });
}

export const applyRetention: Pass = async ({ db, settings }) => {
  const before = Date.now() - settings.retentionDays * DAY_MS;
  while (settings.retentionDays > 0 && pruneTurns(db, before) > 0) await Bun.sleep(1);
  while (respellOldMemories(db)) await Bun.sleep(1);
};

/** Refining imported and earlier turns, which is done only on request: first an estimate, then the run. */
import { SLOW_LOCK } from "../../core/drain-locks.ts";
import { exclusively } from "../../core/lock.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { askFor, type TurnScope, unaskedTurns } from "./refinements.ts";
import { refineWithModel } from "./refining/pass.ts";
import { type Plan, planFor } from "./refining/plan.ts";

/** What refining the distilled turns in `scope` would cost. It sends nothing. */
export function planHistory(db: Db, settings: Settings, scope: TurnScope): Plan {
  return planFor(db, settings, unaskedTurns(db, scope));
}

/** Queues the plan's turns and refines them now. Returns what was put off; what is left stays queued if it throws. */
export async function refineHistory(
  db: Db,
  settings: Settings,
  { turns }: Plan,
  onProgress: (done: number, total: number) => void,
): Promise<string[]> {
  askFor(db, turns);
  const deferred: string[] = [];
  const context = { db, settings, foreground: true, progress() {}, defer: (text: string) => deferred.push(text) };
  await exclusively(SLOW_LOCK, true, () => refineWithModel(context, onProgress));
  return deferred;
}

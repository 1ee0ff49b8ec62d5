import { type Fault, raiseFault } from "../log/faults.ts";
import { log } from "../log/log.ts";
import type { Config } from "../settings/load.ts";
import { type Db, isBusy } from "../store/database.ts";

/** How long a hook waits for the database before it spools. */
export const LOCK_WAIT_MS = 100;

/** State shared by one hook's steps. `faults` are those raised in this run, which may not have reached the disk. */
export type Run = Config & { db?: Db; faults: Fault[]; wakesDrain: boolean };

/** A busy database is only logged, not raised as a fault, because the spool exists for that case. */
export function reportFailure(run: Run, name: string, error: unknown): undefined {
  if (isBusy(error)) log("debug", name, error);
  else run.faults.push(raiseFault(name, error));
}

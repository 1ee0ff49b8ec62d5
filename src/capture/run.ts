import { type Fault, raiseFault } from "../log/faults.ts";
import { log } from "../log/log.ts";
import type { Config } from "../settings/load.ts";
import { type Db, isBusy } from "../store/database.ts";

/** How long a hook waits for the database before it spools. */
export const LOCK_WAIT_MS = 100;

/** What the steps of one hook share. `faults` are those met in this run, which may not have reached the disk. */
export type Run = Config & { db?: Db; faults: Fault[]; wakesDrain: boolean };

/** A lock that is held too long is no fault: the spool exists for it. */
export function reportFailure(run: Run, name: string, error: unknown): undefined {
  if (isBusy(error)) log("debug", name, error);
  else run.faults.push(raiseFault(name, error));
}

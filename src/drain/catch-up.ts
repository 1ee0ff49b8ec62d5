import { spooledFiles } from "../capture/spool.ts";
import { errorMessage } from "../core/errors.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { backlog } from "../store/turns.ts";

/** Distils what is pending, for a command that must know the latest work. Returns what kept it from that. */
export async function catchUp(db: Db, settings: Settings): Promise<string[]> {
  if (backlog(db).events === 0 && spooledFiles().length === 0) return [];
  const [{ drainQuick }, { INTAKE }] = [await import("./drain.ts"), await import("./intake.ts")];
  // An agent's sandbox may not let it take the drain's lock.
  return drainQuick({ db, settings, foreground: true, progress() {}, defer() {} }, INTAKE).then(
    (faults) => faults.map(({ message }) => message),
    (error) => [errorMessage(error)],
  );
}

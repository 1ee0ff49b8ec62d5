import { MemError } from "../core/errors.ts";
import type { drain } from "../drain/drain.ts";
import { INTAKE } from "../drain/intake.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { note, progress } from "./terminal.ts";

/** Runs a drain for someone who is watching: progress, then what was put off, then what failed as an error. */
export async function drainInForeground(db: Db, settings: Settings, run: typeof drain): Promise<void> {
  const line = progress();
  const deferred = new Set<string>();
  const faults = await run(
    { db, settings, foreground: true, progress: line.update, defer: (reason) => deferred.add(reason) },
    INTAKE,
  );
  line.done();
  for (const reason of deferred) note(reason);
  if (faults.length > 0) throw new MemError(faults.map((fault) => fault.message).join("\n"));
}

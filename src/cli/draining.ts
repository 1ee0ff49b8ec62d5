import { MemError } from "../core/errors.ts";
import { type drain, drainQuick } from "../drain/drain.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { note, progress } from "./terminal.ts";

/** Runs a drain for someone who is watching, by default only as far as distilling. What failed is thrown at the end. */
export async function drainInForeground(db: Db, settings: Settings, run: typeof drain = drainQuick): Promise<void> {
  const line = progress();
  const deferred = new Set<string>();
  const defer = (reason: string): unknown => deferred.add(reason);
  const faults = await run({ db, settings, foreground: true, progress: line.update, defer });
  line.done();
  for (const reason of deferred) note(reason);
  if (faults.length > 0) throw new MemError(faults.map((fault) => fault.message).join("\n"));
}

/** The short-lived process behind the hooks. Quick work and slow work have a lock each, so a model never holds up distilling. */

import { QUICK_LOCK, SLOW_LOCK } from "../core/drain-locks.ts";
import { exclusively } from "../core/lock.ts";
import { clearFault, type Fault, raiseFault } from "../log/faults.ts";
import { distil } from "../observe/distil.ts";
import { isBusy } from "../store/database.ts";
import type { DrainContext, Pass } from "../store/pass.ts";
import { retrySetAside } from "../store/turns.ts";

/** Passes that bring events into the journal, which come from the layers above this one. */
export type Intake = Record<string, Pass>;

async function runPasses(passes: [string, Pass][], context: DrainContext, faults: Map<string, Fault>): Promise<void> {
  for (const [name, pass] of passes) {
    try {
      await pass(context);
      faults.delete(name);
      clearFault(name);
    } catch (error) {
      // Another program holds the database. The work stays pending, and the next hook wakes another drain.
      if (isBusy(error) && !context.foreground) return;
      faults.set(name, raiseFault(name, error));
    }
  }
}

/** Takes in what waits and distils it, which makes it searchable. Returns what failed. */
export async function drainQuick(context: DrainContext, intake: Intake): Promise<Fault[]> {
  const faults = new Map<string, Fault>();
  if (context.foreground) retrySetAside(context.db);
  await exclusively(QUICK_LOCK, context.foreground, () =>
    runPasses([...Object.entries(intake), ["distil", distil]], context, faults),
  );
  if (faults.size === 0) for (const name of ["database", "drain"]) clearFault(name);
  return [...faults.values()];
}

/** Everything that is pending. Returns what failed. */
export async function drain(context: DrainContext, intake: Intake): Promise<Fault[]> {
  const quick = await drainQuick(context, intake);
  const embed: Pass = async (own) => (await import("../embed/pass.ts")).embed(own);
  const slow: [string, Pass][] = [
    ["retention", async (own) => (await import("./retention.ts")).retain(own)],
    ["citations", async (own) => (await import("../freshness/cite.ts")).recheck(own)],
    ["uses", async (own) => (await import("../history/follow-up.ts")).followUp(own)],
    ["embedding", embed],
    ["observer", async (own) => (await import("./refine.ts")).refine(own)],
    ["sync", async (own) => (await import("../sync/pass.ts")).share(own)],
    // Again, for what the observer and the sync added. The first time, nothing had to wait for them.
    ["embedding", embed],
  ];
  const faults = new Map<string, Fault>();
  await exclusively(SLOW_LOCK, context.foreground, () => runPasses(slow, context, faults));
  return [...quick, ...faults.values()];
}

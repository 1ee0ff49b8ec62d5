/** The short-lived process behind the hooks. Quick work and slow work have a lock each, so a model never holds up distilling. */
import { spooledFiles } from "../capture/spool.ts";
import { errorMessage } from "../core/errors.ts";
import { exclusively, QUICK_LOCK, SLOW_LOCK } from "../core/lock.ts";
import { clearFault, type Fault, raiseFault } from "../log/faults.ts";
import type { Settings } from "../settings/all.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, isBusy, run } from "../store/database.ts";
import type { DrainContext, Pass } from "../store/pass.ts";
import { backlog } from "../store/turns.ts";

/** Each pass has the name of the fault that it raises, and is loaded when it runs. */
type Passes = [name: string, pass: Pass][];

const QUICK_PASSES: Passes = [
  ["intake", async (context) => (await import("./intake.ts")).collectEvents(context)],
  ["hosts", async (context) => (await import("./intake.ts")).serveHooklessHosts(context)],
  ["distil", async (context) => (await import("../observe/distil.ts")).distil(context)],
];

const SLOW_PASSES: Passes = [
  ["retention", async (context) => (await import("./retention.ts")).applyRetention(context)],
  ["citations", async (context) => (await import("../freshness/refresh.ts")).checkFreshness(context)],
  ["uses", async (context) => (await import("../history/log.ts")).recordOutcomes(context)],
  ["embedding", async (context) => (await import("../embed/pass.ts")).embed(context)],
  ["observer", async (context) => (await import("../observe/model/refine.ts")).refine(context)],
  ["sync", async (context) => (await import("../sync/pass.ts")).share(context)],
  // Again, for the memories that the observer and the sync added.
  ["embedding", async (context) => (await import("../embed/pass.ts")).embed(context)],
];

async function runPasses(lock: string, passes: Passes, context: DrainContext): Promise<Fault[]> {
  const faults = new Map<string, Fault>();
  await exclusively(lock, context.foreground, async () => {
    for (const [name, pass] of passes) {
      // A drain may wait or work for hours, and must not go on with a provider or a remote that was turned off meanwhile.
      context.settings = loadConfig().settings;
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
  });
  return [...faults.values()];
}

/** Takes in what waits and distils it, which makes it searchable. Returns what failed. */
export async function drainQuick(context: DrainContext): Promise<Fault[]> {
  // When the user asks, the turns that failed to distil are tried again.
  if (context.foreground) run(context.db, "UPDATE turns SET error = NULL WHERE pending > 0 AND error NOT NULL");
  const faults = await runPasses(QUICK_LOCK, QUICK_PASSES, context);
  if (faults.length === 0) for (const name of ["database", "drain"]) clearFault(name);
  return faults;
}

/** Everything that is pending. Returns what failed. */
export async function drain(context: DrainContext): Promise<Fault[]> {
  return [...(await drainQuick(context)), ...(await runPasses(SLOW_LOCK, SLOW_PASSES, context))];
}

/** Distils what is pending, for a command that must know the latest work. Returns what kept it from that. */
export async function catchUp(db: Db, settings: Settings): Promise<string[]> {
  if (backlog(db).events === 0 && spooledFiles().length === 0) return [];
  // An agent's sandbox may not let it take the drain's lock.
  return drainQuick({ db, settings, foreground: true, progress() {}, defer() {} }).then(
    (faults) => faults.map(({ message }) => message),
    (error) => [errorMessage(error)],
  );
}

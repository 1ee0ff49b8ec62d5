import type { CAC } from "cac";
import { raiseFault } from "../../core/faults.ts";
import { log } from "../../core/log.ts";
import { loadConfig } from "../../core/settings/load.ts";
import { drain } from "../../drain/drain.ts";
import { isBusy, openDatabase } from "../../store/database.ts";
import { INTAKE } from "../chores.ts";
import { currentSettings } from "../context.ts";
import { drainInForeground } from "../draining.ts";

async function drainInBackground(): Promise<void> {
  try {
    using db = openDatabase();
    const defer = (reason: string): void => log("debug", "drain", reason);
    await drain({ db, settings: loadConfig().settings, foreground: false, progress() {}, defer }, INTAKE);
  } catch (error) {
    if (!isBusy(error)) raiseFault("database", error);
  }
}

export default function register(cli: CAC): void {
  cli
    .command("drain", "Turn all pending events into memories now")
    .option("--background", "As hooks run it: never wait for another drain, and leave part batches for later")
    .example("  $ mem drain")
    .action(async (flags: { background?: boolean }) => {
      if (flags.background) return drainInBackground();
      using db = openDatabase();
      await drainInForeground(db, currentSettings(), drain);
    });
}

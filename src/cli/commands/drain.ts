import { drain } from "../../drain/drain.ts";
import { raiseFault } from "../../log/faults.ts";
import { log } from "../../log/log.ts";
import { loadConfig } from "../../settings/load.ts";
import { type Db, isBusy, openDatabase } from "../../store/database.ts";
import { command, currentSettings, drainInForeground } from "../context.ts";
import { inform, print } from "../terminal.ts";

async function drainInBackground(): Promise<void> {
  try {
    using db = openDatabase();
    const defer = (reason: string): void => log("debug", "drain", reason);
    await drain({ db, settings: loadConfig().settings, foreground: false, progress() {}, defer });
  } catch (error) {
    if (!isBusy(error)) raiseFault("database", error);
  }
}

async function showRequests(db: Db): Promise<void> {
  const settings = currentSettings();
  if (settings.provider === "builtin") return inform("The provider is builtin, so nothing would be sent.");
  const { planRefining } = await import("../../observe/model/batch.ts");
  const { describeHeldTurns } = await import("../../observe/model/refinements.ts");
  // A request to the model includes the built-in observer's facts about its turns, so those must be made first.
  await drainInForeground(db, settings);
  inform(`${planRefining(db, settings, undefined, print).estimate} Nothing was sent.`);
  for (const text of describeHeldTurns(db)) if (text) inform(text);
}

command("drain", "Turn all pending events into memories now")
  .flag("--background", "As hooks run it: never wait for another drain, and leave part batches for later")
  .flag("--dry-run", "Print what would be sent to the model, and send nothing")
  .example("mem drain")
  .action(async (flags) => {
    if (flags.background && !flags.dryRun) return drainInBackground();
    using db = openDatabase();
    await (flags.dryRun ? showRequests(db) : drainInForeground(db, currentSettings(), { full: true }));
  });

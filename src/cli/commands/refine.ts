import { UsageError } from "../../core/errors.ts";
import { planRefining } from "../../observe/model/batch.ts";
import { confirmKeys } from "../../observe/model/providers/observers.ts";
import { queueTurns, retryFailed, unqueuedTurns } from "../../observe/model/refinements.ts";
import { parseFilter } from "../../recall/search/filter.ts";
import { openDatabase } from "../../store/database.ts";
import { command, currentSettings, drainInForeground, PROJECT, whoRuns } from "../context.ts";
import { confirm, inform, isInteractive, print } from "../terminal.ts";

command("refine", "Have the model observer read imported and earlier turns, after an estimate of the cost")
  .option(...PROJECT)
  .flag("--all-projects", "Use every project")
  .overridable("--since <date>", "Only turns from this date on, such as 2027-01-31 or 30d")
  .flag("-y, --yes", "Do not ask")
  .flag("--dry-run", "Print what would be sent, and send nothing")
  .flag("--retry", "Instead, try again the turns that were set aside")
  .flag("--confirm-key", "Instead, confirm that apiKey, baseUrl and this shell's variables are meant for the provider")
  .example("mem refine --since 30d")
  .action(async (flags) => {
    const settings = currentSettings();
    using db = openDatabase();
    if (flags.retry || flags.confirmKey) {
      if (flags.dryRun) throw new UsageError("--dry-run goes with neither --retry nor --confirm-key");
      if (flags.confirmKey && whoRuns() === "agent") throw new UsageError("run --confirm-key yourself, in a terminal");
      if (flags.retry) retryFailed(db);
      if (flags.confirmKey) confirmKeys(db, settings);
      return await drainInForeground(db, settings, { full: true });
    }
    await drainInForeground(db, settings);
    const wanted = unqueuedTurns(db, parseFilter(db, flags).filter);
    const { turns, estimate } = planRefining(db, settings, wanted, flags.dryRun ? print : undefined);
    const where = flags.allProjects ? "." : " here. --all-projects looks everywhere.";
    if (turns.length === 0) return inform(`No turn waits for a request${where}`);
    inform(estimate);
    if (flags.dryRun) return;
    if (!flags.yes && !(await confirm("Send them?")))
      return inform(isInteractive() ? "Nothing was sent." : "Nothing was sent. Add --yes to go ahead.");
    queueTurns(db, turns);
    await drainInForeground(db, settings, { full: true });
  });

import { UsageError } from "../../core/errors.ts";
import { planRefining } from "../../observe/model/batch.ts";
import { confirmKeys } from "../../observe/model/providers/observers.ts";
import { queueTurns, retryFailed, unaskedTurns } from "../../observe/model/refinements.ts";
import { parseFilter } from "../../recall/search/filter.ts";
import { openDatabase } from "../../store/database.ts";
import { command, currentSettings, drainInForeground, PROJECT, speaker } from "../context.ts";
import { confirm, isInteractive, note, print } from "../terminal.ts";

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
      if (flags.confirmKey && speaker() === "agent") throw new UsageError("run --confirm-key yourself, in a terminal");
      if (flags.retry) retryFailed(db);
      if (flags.confirmKey) confirmKeys(db, settings);
      return await drainInForeground(db, settings, { full: true });
    }
    await drainInForeground(db, settings);
    const wanted = unaskedTurns(db, parseFilter(db, flags).filter);
    const { turns, estimate } = planRefining(db, settings, wanted, flags.dryRun ? print : undefined);
    if (turns.length === 0)
      return note(`No turn waits for a request${flags.allProjects ? "." : " here. --all-projects looks everywhere."}`);
    note(estimate);
    if (flags.dryRun) return;
    if (!flags.yes && !(await confirm("Send them?")))
      return note(isInteractive() ? "Nothing was sent." : "Nothing was sent. Add --yes to go ahead.");
    queueTurns(db, turns);
    await drainInForeground(db, settings, { full: true });
  });

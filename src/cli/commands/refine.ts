import { UsageError } from "../../core/errors.ts";
import { drain, drainQuick } from "../../drain/drain.ts";
import { confirmKeys } from "../../observe/model/providers/observers.ts";
import { askFor, retryFailed, unaskedTurns } from "../../observe/model/refinements.ts";
import { planFor } from "../../observe/model/refining/plan.ts";
import { type FilterFlags, parseFilter } from "../../recall/search/filter.ts";
import { openDatabase } from "../../store/database.ts";
import { command, currentSettings, PROJECT_OPTION } from "../context.ts";
import { drainInForeground } from "../draining.ts";
import { speaker } from "../speaker.ts";
import { confirm, isInteractive, note, print } from "../terminal.ts";

interface Flags extends FilterFlags, Partial<Record<"yes" | "dryRun" | "retry" | "confirmKey", boolean>> {}

async function run(flags: Flags): Promise<void> {
  const settings = currentSettings();
  using db = openDatabase();
  if (flags.retry || flags.confirmKey) {
    if (flags.dryRun) throw new UsageError("--dry-run goes with neither --retry nor --confirm-key");
    if (flags.confirmKey && speaker() === "agent") throw new UsageError("run --confirm-key yourself, in a terminal");
    if (flags.retry) retryFailed(db);
    if (flags.confirmKey) confirmKeys(db, settings);
    return await drainInForeground(db, settings, drain);
  }
  await drainInForeground(db, settings, drainQuick);
  const wanted = unaskedTurns(db, parseFilter(db, flags).filter);
  const { turns, estimate } = planFor(db, settings, wanted, flags.dryRun ? print : undefined);
  if (turns.length === 0)
    return note(`No turn waits for a request${flags.allProjects ? "." : " here. --all-projects looks everywhere."}`);
  note(estimate);
  if (flags.dryRun) return;
  if (!flags.yes && !(await confirm("Send them?")))
    return note(isInteractive() ? "Nothing was sent." : "Nothing was sent. Add --yes to go ahead.");
  askFor(db, turns);
  await drainInForeground(db, settings, drain);
}

command("refine", "Have the model observer read imported and earlier turns, after an estimate of the cost")
  .option(...PROJECT_OPTION)
  .option("--all-projects", "Use every project")
  .option("--since <date>", "Only turns from this date on, such as 2027-01-31 or 30d")
  .option("-y, --yes", "Do not ask")
  .option("--dry-run", "Print what would be sent, and send nothing")
  .option("--retry", "Instead, try again the turns that were set aside")
  .option(
    "--confirm-key",
    "Instead, confirm that apiKey, baseUrl and this terminal's variables are meant for the provider",
  )
  .example("  $ mem refine --since 30d")
  .action(run);

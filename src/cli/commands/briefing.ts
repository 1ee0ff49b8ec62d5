import { nextBriefing } from "../../capture/brief.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { type ProjectFlags, requireScope } from "../../projects/typed.ts";
import { openForReading } from "../../store/database.ts";
import { command, currentSettings, PROJECT_OPTION } from "../context.ts";
import { note, print } from "../terminal.ts";

async function run(flags: ProjectFlags & { json?: boolean; all?: boolean }): Promise<void> {
  const settings = currentSettings();
  using db = openForReading();
  const { project, place } = requireScope(db, flags);
  const exclusion = whyExcluded(place, settings);
  const briefing = project && !exclusion ? await nextBriefing(db, settings, project, place) : undefined;
  const dropped = (flags.all && briefing?.dropped) || [];
  if (flags.json)
    return print(JSON.stringify({ items: briefing?.items ?? [], ...(flags.all && { dropped }) }, null, 2));
  if (briefing?.text) print(briefing.text);
  else
    note(
      exclusion ? `mem is off in ${place.name}: ${exclusion}.` : `There is nothing to tell about ${place.name} yet.`,
    );
  if (dropped.length > 0)
    print(["\nLeft out for lack of room:", ...dropped.map(({ id, text }) => `- #${id} ${text}`)].join("\n"));
}

command("briefing", "Print what the next session will be told")
  .option(...PROJECT_OPTION)
  .option("--all", "Also list what did not fit")
  .option("--json", "Print JSON")
  .example("  $ mem briefing")
  .action(run);

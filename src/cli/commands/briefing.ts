import type { CAC } from "cac";
import { nextBriefing } from "../../capture/brief.ts";
import { exclusionOf } from "../../privacy/exclusion.ts";
import { type ProjectFlags, scopeOf } from "../../projects/typed.ts";
import { openForReading } from "../../store/database.ts";
import { currentSettings, PROJECT_OPTION } from "../context.ts";
import { note, print } from "../terminal.ts";

export default function register(cli: CAC): void {
  cli
    .command("briefing", "Print what the next session will be told")
    .option(...PROJECT_OPTION)
    .example("  $ mem briefing")
    .action(async (flags: ProjectFlags) => {
      const settings = currentSettings();
      using db = openForReading();
      const { project, place } = scopeOf(db, flags);
      const exclusion = exclusionOf(place, settings);
      const text = project && !exclusion && (await nextBriefing(db, settings, project, place)).text;
      if (text) print(text);
      else
        note(
          exclusion
            ? `mem is off in ${place.name}: ${exclusion}.`
            : `There is nothing to tell about ${place.name} yet.`,
        );
    });
}

import { nextBriefing } from "../../capture/brief.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { command, currentSettings, PROJECT } from "../context.ts";
import { inform, print } from "../terminal.ts";

command("briefing", "Print what the next session will be told")
  .option(...PROJECT)
  .flag("--all", "Also list what did not fit")
  .flag("--json", "Print JSON")
  .example("mem briefing")
  .withStore("read", async ({ db, project, place, flags }) => {
    const settings = currentSettings();
    const { text, items, dropped } = await nextBriefing({ db, settings, project, place });
    if (flags.json) return flags.all ? { items, dropped } : { items };
    const exclusion = whyExcluded(place, settings);
    if (exclusion) inform(`mem is off in ${place.name}: ${exclusion}.`);
    else if (text) print(text);
    else inform(`There is nothing to tell about ${place.name} yet.`);
    if (flags.all && dropped.length > 0)
      print(["\nLeft out for lack of room:", ...dropped.map((item) => `- #${item.id} ${item.text}`)].join("\n"));
  });

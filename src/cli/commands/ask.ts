import { MemError } from "../../core/errors.ts";
import { defuse, quote } from "../../core/frame.ts";
import { clip } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { listWithheldProjects } from "../../export/describe.ts";
import { ask } from "../../history/ask.ts";
import {
  command,
  type Flags,
  type Opened,
  openUpToDate,
  transferSettings,
  withFilters,
  withStore,
} from "../context.ts";
import { print, printJson } from "../terminal.ts";

async function run({ db, filter, place }: Opened, words: string[], flags: Flags): Promise<void> {
  const settings = transferSettings("asked");
  const withheld = listWithheldProjects(db, settings);
  if (withheld.includes(filter.projectId ?? 0))
    throw new MemError(`${place.name} is excluded, so no model is shown its memories`);
  const query = { ...filter, place, text: words.join(" ") };
  const { answer, sources } = await ask(db, settings, query, withheld, flags.topic !== undefined);
  const cited = sources.map(({ id, time, title, text }) => ({
    id,
    day: formatDay(time),
    text: clip(quote(title || text), 120),
  }));
  if (flags.json) printJson({ answer, sources: cited });
  else if (answer === null) print("Memory has no answer to that. `mem search` with other words may find one.");
  else print([defuse(answer), "", ...cited.map(({ id, day, text }) => `#${id} ${day} ${text}`)].join("\n"));
}

withFilters(command("ask <...question>", "Answer a question from memory through your model, with cited ids"))
  .option("--json", "Print JSON")
  .example("  $ mem ask why did we drop the retry loop")
  .action(withStore(run, openUpToDate));

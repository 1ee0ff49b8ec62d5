import type { CAC } from "cac";
import { MemError } from "../../core/errors.ts";
import { defuse, quote } from "../../core/frame.ts";
import { clip } from "../../core/text.ts";
import { dayOf } from "../../core/time.ts";
import { withheldProjects } from "../../export/describe.ts";
import { ask } from "../../history/ask.ts";
import { type FilterFlags, filterOf } from "../../recall/search/filter.ts";
import { openUpToDate, transferSettings, withFilters } from "../context.ts";
import { print, printJson } from "../terminal.ts";

async function run(words: string[], flags: FilterFlags & { topic?: string; json?: boolean }): Promise<void> {
  const settings = transferSettings("asked");
  using db = await openUpToDate();
  const { filter, place } = filterOf(db, flags);
  const withheld = withheldProjects(db, settings);
  if (withheld.includes(filter.projectId ?? 0))
    throw new MemError(`${place.name} is excluded, so no model is shown its memories`);
  const query = { ...filter, place, text: words.join(" ") };
  const { answer, sources } = await ask(db, settings, query, withheld, flags.topic !== undefined);
  const cited = sources.map(({ id, time, title, text }) => ({
    id,
    day: dayOf(time),
    text: clip(quote(title || text), 120),
  }));
  if (flags.json) printJson({ answer, sources: cited });
  else if (answer === null) print("Memory has no answer to that. `mem search` with other words may find one.");
  else print([defuse(answer), "", ...cited.map(({ id, day, text }) => `#${id} ${day} ${text}`)].join("\n"));
}

export default function register(cli: CAC): void {
  withFilters(cli.command("ask <...question>", "Answer a question from memory through your model, with cited ids"))
    .option("--json", "Print JSON")
    .example("  $ mem ask why did we drop the retry loop")
    .action(run);
}

import { MemError } from "../../core/errors.ts";
import { quoteLines, quoteStart } from "../../core/frame.ts";
import { formatDay } from "../../core/time.ts";
import { ask } from "../../history/ask.ts";
import { listWithheldProjects } from "../../projects/lists.ts";
import { command, requireSettings } from "../context.ts";

command("ask <...question>", "Answer a question from memory through your model, with cited ids")
  .filters()
  .flag("--json", "Print JSON")
  .example("mem ask why did we drop the retry loop")
  .withStore("read latest", async ({ db, filter, place, flags }, words: string[]) => {
    const settings = requireSettings("asked");
    const withheld = listWithheldProjects(db, settings);
    if (withheld.includes(filter.projectId ?? 0))
      throw new MemError(`${place.name} is excluded, so no model is shown its memories`);
    const query = { ...filter, place, text: words.join(" ") };
    const { answer, sources } = await ask(db, settings, query, { withheld, fill: flags.topic !== undefined });
    const cited = sources.map((m) => ({ id: m.id, day: formatDay(m.time), text: quoteStart(m.title || m.text, 120) }));
    if (flags.json) return { answer, sources: cited };
    if (answer === null) return "Memory has no answer to that. `mem search` with other words may find one.";
    return [quoteLines(answer), "", ...cited.map(({ id, day, text }) => `#${id} ${day} ${text}`)].join("\n");
  });

import { MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { addTopic, listTopics, requireTopic, saveTopic, type TopicOptions } from "../../recall/search/filter.ts";
import { FILTERS } from "../../recall/search/filter-names.ts";
import { command } from "../context.ts";
import { inform, table } from "../terminal.ts";

function describe({ words, allProjects, ...filters }: TopicOptions): string {
  const flags = Object.entries(filters).map(([flag, value]) => `--${flag} ${value}`);
  return quote([words, ...flags, allProjects && "--all-projects"].filter(Boolean).join(" "));
}

command("topics [action] [name] [...words]", "List, save or remove named searches, to use with --topic")
  .filters()
  .flag("--json", "List as JSON")
  .example("mem topics save auth login token --file 'src/auth/**'", "mem export --topic auth --format markdown")
  .withStore("read", ({ db, project, place, flags }, action: string = "list", typed: string = "", words: string[]) => {
    if (action === "list") {
      const topics = listTopics(db, project?.id);
      if (flags.json) return { topics };
      if (topics.length > 0) return table(topics.map(({ name, options }) => [quote(name), describe(options)]));
      return inform("There are no topics here yet. Save one: `mem topics save auth login --file 'src/auth/**'`");
    }
    const name = typed.trim();
    if (!name || !["save", "remove"].includes(action))
      throw new UsageError("use `mem topics save NAME …` or `mem topics remove NAME`");
    if (!project) throw new MemError(`nothing has been recorded in ${place.name}. Use --project NAME`);
    if (action === "remove") {
      requireTopic(db, project.id, name);
      saveTopic(db, project.id, name);
      return `Removed ${quote(name)}.`;
    }
    const saved = [...FILTERS, "allProjects", "words"];
    const given = Object.entries(addTopic(db, flags)).filter(([flag]) => saved.includes(flag));
    const options = { ...Object.fromEntries(given), ...(words.length > 0 && { words: words.join(" ") }) };
    if (!describe(options)) throw new UsageError("give the topic some words or a filter, as in `mem search`");
    saveTopic(db, project.id, name, options);
    return `Saved ${quote(name)}: ${describe(options)}. Use it with --topic in \`mem search\`, \`mem ask\` or \`mem export\`.`;
  });

import { MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { FILTERS } from "../../recall/search/filter-names.ts";
import { listTopics, requireTopic, saveTopic, type TopicOptions } from "../../recall/topics.ts";
import { command, type Flags, type Opened, withFilters, withStore } from "../context.ts";
import { note, print, printJson, table } from "../terminal.ts";

const USES = "Use it with --topic in `mem search`, `mem ask` or `mem export`.";

function describe({ words, allProjects, ...filters }: TopicOptions): string {
  const flags = Object.entries(filters).map(([flag, value]) => `--${flag} ${value}`);
  return quote([words, ...flags, allProjects && "--all-projects"].filter(Boolean).join(" "));
}

async function run(opened: Opened, action = "list", typed = "", words: string[], flags: Flags): Promise<void> {
  const { db, project, place } = opened;
  const topics = listTopics(db, project?.id);
  if (action === "list" && flags.json) return printJson({ topics });
  if (action === "list" && topics.length === 0)
    return note("There are no topics here yet. Save one: `mem topics save auth login --file 'src/auth/**'`");
  if (action === "list") return print(table(topics.map(({ name, options }) => [quote(name), describe(options)])));
  const name = String(typed).trim();
  if (!name || !["save", "remove"].includes(action))
    throw new UsageError("use `mem topics save NAME …` or `mem topics remove NAME`");
  if (!project) throw new MemError(`nothing has been recorded in ${place.name}. Use --project NAME`);
  const given = Object.entries(flags).filter(([flag]) => [...FILTERS, "allProjects"].includes(flag));
  const options: TopicOptions = { ...Object.fromEntries(given), ...(words.length > 0 && { words: words.join(" ") }) };
  if (action === "remove") requireTopic(db, project.id, name);
  else if (!describe(options)) throw new UsageError("give the topic some words or a filter, as in `mem search`");
  saveTopic(db, project.id, name, action === "save" ? options : undefined);
  print(action === "save" ? `Saved ${quote(name)}: ${describe(options)}. ${USES}` : `Removed ${quote(name)}.`);
}

withFilters(command("topics [action] [name] [...words]", "List, save or remove named searches, to use with --topic"))
  .option("--json", "List as JSON")
  .example("  $ mem topics save auth login token --file 'src/auth/**'")
  .example("  $ mem export --topic auth --format markdown")
  .action(withStore(run));

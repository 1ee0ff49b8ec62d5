import type { CAC } from "cac";
import { MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { type FilterFlags, filterOf } from "../../recall/search/filter.ts";
import { FILTERS } from "../../recall/search/filter-names.ts";
import { listTopics, requireTopic, saveTopic, type TopicOptions } from "../../recall/topics.ts";
import { openDatabase } from "../../store/database.ts";
import { withFilters } from "../context.ts";
import { note, print, printJson, table } from "../terminal.ts";

const USES = "Use it with --topic in `mem search`, `mem ask` or `mem export`.";

function describe({ words, allProjects, ...filters }: TopicOptions): string {
  const flags = Object.entries(filters).map(([flag, value]) => `--${flag} ${value}`);
  return quote([words, ...flags, allProjects && "--all-projects"].filter(Boolean).join(" "));
}

function run(
  action = "list",
  typed: string | undefined,
  words: string[],
  flags: FilterFlags & { json?: boolean },
): void {
  using db = openDatabase();
  const { project, place } = filterOf(db, flags);
  if (action === "list") {
    const topics = listTopics(db, project?.id);
    if (flags.json) printJson({ topics });
    else if (topics.length > 0) print(table(topics.map(({ name, options }) => [quote(name), describe(options)])));
    else note("There are no topics here yet. Save one: `mem topics save auth login --file 'src/auth/**'`");
    return;
  }
  const name = String(typed ?? "").trim();
  if (!name || !["save", "remove"].includes(action))
    throw new UsageError("use `mem topics save NAME …` or `mem topics remove NAME`");
  if (!project) throw new MemError(`nothing has been recorded in ${place.name}. Use --project NAME`);
  const given = [...FILTERS, "allProjects" as const].flatMap((flag) =>
    flags[flag] === undefined ? [] : [[flag, flags[flag]]],
  );
  const options: TopicOptions = { ...Object.fromEntries(given), ...(words.length > 0 && { words: words.join(" ") }) };
  if (action === "remove") requireTopic(db, project.id, name);
  else if (!describe(options)) throw new UsageError("give the topic some words or a filter, as in `mem search`");
  saveTopic(db, project.id, name, action === "save" ? options : undefined);
  print(action === "save" ? `Saved ${quote(name)}: ${describe(options)}. ${USES}` : `Removed ${quote(name)}.`);
}

export default function register(cli: CAC): void {
  withFilters(
    cli.command("topics [action] [name] [...words]", "List, save or remove named searches, to use with --topic"),
  )
    .option("--json", "List as JSON")
    .example("  $ mem topics save auth login token --file 'src/auth/**'")
    .example("  $ mem export --topic auth --format markdown")
    .action(run);
}

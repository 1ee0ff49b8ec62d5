import type { CAC } from "cac";
import { minuteOf } from "../../core/time.ts";
import { lastWorkday, recap, renderRecap } from "../../history/recap.ts";
import { type FilterFlags, filterOf } from "../../recall/search/filter.ts";
import { openUpToDate, PROJECT_OPTION } from "../context.ts";
import { note, print, printJson } from "../terminal.ts";

async function run(flags: FilterFlags & { json?: boolean }): Promise<void> {
  using db = await openUpToDate();
  const { filter } = filterOf(db, { ...flags, allProjects: flags.project === undefined });
  const since = filter.since ?? lastWorkday(filter.until);
  const projects = recap(db, { ...filter, since });
  const period = `since ${minuteOf(since)}${filter.until ? `, until ${minuteOf(filter.until)}` : ""}`;
  if (flags.json) printJson({ since, until: filter.until ?? null, projects });
  else if (projects.length === 0) note(`Nothing was recorded ${period}. --since 7d looks further back.`);
  else print([`# Work ${period}`, ...projects.map(renderRecap)].join("\n\n"));
}

export default function register(cli: CAC): void {
  cli
    .command("recap", "Say what is done, next and blocked, as for a stand-up")
    .option("--since <date>", "From this date on, such as 2027-01-31 or 7d. The default is the last working day")
    .option("--until <date>", "Up to and including this date")
    .option(PROJECT_OPTION[0], "Only this project")
    .option("--all-projects", "Every project, which is the default")
    .option("--json", "Print JSON")
    .example("  $ mem recap --since 7d")
    .action(run);
}

import { formatMinute } from "../../core/time.ts";
import { lastWorkday, recap, renderRecap } from "../../history/recap.ts";
import { command, type Flags, type Opened, openUpToDate, PROJECT_OPTION, withStore } from "../context.ts";
import { note, print, printJson } from "../terminal.ts";

function run({ db, filter }: Opened, flags: Flags): void {
  const since = filter.since ?? lastWorkday(filter.until);
  const projects = recap(db, {
    ...filter,
    since,
    projectId: flags.project === undefined ? undefined : filter.projectId,
  });
  const period = `since ${formatMinute(since)}${filter.until ? `, until ${formatMinute(filter.until)}` : ""}`;
  if (flags.json) printJson({ since, until: filter.until ?? null, projects });
  else if (projects.length === 0) note(`Nothing was recorded ${period}. --since 7d looks further back.`);
  else print([`# Work ${period}`, ...projects.map(renderRecap)].join("\n\n"));
}

command("recap", "Say what is done, next and blocked, as for a stand-up")
  .option("--since <date>", "From this date on, such as 2027-01-31 or 7d. The default is the last working day")
  .option("--until <date>", "Up to and including this date")
  .option(PROJECT_OPTION[0], "Only this project")
  .option("--all-projects", "Every project, which is the default")
  .option("--json", "Print JSON")
  .example("  $ mem recap --since 7d")
  .action(withStore(run, openUpToDate));

import type { CAC } from "cac";
import { minuteOf } from "../../core/time.ts";
import { drainQuick } from "../../drain/drain.ts";
import { INTAKE } from "../../drain/intake.ts";
import { lastWorkday, recap, renderRecap } from "../../history/recap.ts";
import { type FilterFlags, filterOf } from "../../recall/search/filter.ts";
import { openDatabase } from "../../store/database.ts";
import { currentSettings, PROJECT_OPTION } from "../context.ts";
import { note, print, printJson } from "../terminal.ts";

async function run(flags: FilterFlags & { json?: boolean }): Promise<void> {
  using db = openDatabase();
  const context = { db, settings: currentSettings(), foreground: true, progress() {}, defer() {} };
  for (const { message } of await drainQuick(context, INTAKE)) note(`mem: the latest work may be missing: ${message}`);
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
    .command("recap", "Say what was done across sessions and projects, as for a stand-up")
    .option("--since <date>", "From this date on, such as 2027-01-31 or 7d. The default is the last working day")
    .option("--until <date>", "Up to and including this date")
    .option(PROJECT_OPTION[0], "Only this project")
    .option("--all-projects", "Every project, which is the default")
    .option("--json", "Print JSON")
    .example("  $ mem recap --since 7d")
    .action(run);
}

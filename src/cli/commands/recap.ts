import { formatMinute } from "../../core/time.ts";
import { lastWorkday, recap, renderRecap } from "../../history/recap.ts";
import { command } from "../context.ts";
import { inform } from "../terminal.ts";

command("recap", "Say what is done, next and blocked, as for a stand-up")
  .overridable("--since <date>", "From this date on, such as 2027-01-31 or 7d. The default is the last working day")
  .overridable("--until <date>", "Up to and including this date")
  .option("--project <name>", "Only this project")
  .flag("--all-projects", "Every project, which is the default")
  .flag("--json", "Print JSON")
  .example("mem recap --since 7d")
  .withStore("read latest", ({ db, filter, flags }) => {
    const { until, since = lastWorkday(until) } = filter;
    const projects = recap(db, { since, until, projectId: flags.project ? filter.projectId : undefined });
    if (flags.json) return { since, until: until ?? null, projects };
    const period = `since ${formatMinute(since)}${until ? `, until ${formatMinute(until)}` : ""}`;
    if (projects.length === 0) return inform(`Nothing was recorded ${period}. --since 7d looks further back.`);
    return [`# Work ${period}`, ...projects.map(renderRecap)].join("\n\n");
  });

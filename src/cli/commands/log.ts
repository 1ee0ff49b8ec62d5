import { parseCount } from "../../core/typed.ts";
import { readLog, renderLogEntry } from "../../history/log.ts";
import { requireSession } from "../../history/sessions.ts";
import { command, type Flags, type Opened, PROJECT_OPTION, withStore } from "../context.ts";
import { note, print, printJson } from "../terminal.ts";

function run({ db, filter: { projectId, session, since } }: Opened, flags: Flags): void {
  const scope = session ? { sessionId: requireSession(db, session).rowId } : { projectId };
  const entries = readLog(db, { ...scope, since, limit: parseCount("--limit", flags.limit, 1) ?? 10 });
  const json = entries.map(({ time, items, ...entry }) => ({
    time: new Date(time).toISOString(),
    ...entry,
    items: items.map(({ memory: { id, title, text }, ...fate }) => ({ id, text: title || text, ...fate })),
  }));
  if (flags.json) printJson({ entries: json });
  else if (entries.length === 0)
    note("No agent has been told anything here yet. `mem briefing` shows what the next will get.");
  else print(entries.map(renderLogEntry).join("\n\n"));
}

command("log", "List what agents were told and when, and what they then opened or used")
  .option(...PROJECT_OPTION)
  .option("--all-projects", "Use every project")
  .option("--session <id>", "Only this session")
  .option("--since <date>", "From this date on, such as 2027-01-31 or 7d")
  .option("--limit <count>", "How many entries, newest first (10 by default)")
  .option("--json", "Print JSON")
  .example("  $ mem log --since yesterday")
  .action(withStore(run));

import { type LogEntry, readLog, renderLogEntry } from "../../history/log.ts";
import { requireSession } from "../../history/sessions.ts";
import { command, PROJECT } from "../context.ts";
import { inform } from "../terminal.ts";

function toJson({ time, items, ...entry }: LogEntry): object {
  const told = items.map(({ memory: { id, title, text }, ...outcome }) => ({ id, text: title || text, ...outcome }));
  return { time: new Date(time).toISOString(), ...entry, items: told };
}

command("log", "List what agents were told and when, and what they then opened or used")
  .option(...PROJECT)
  .flag("--all-projects", "Use every project")
  .overridable("--session <id>", "Only this session")
  .overridable("--since <date>", "From this date on, such as 2027-01-31 or 7d")
  .count("--limit <count>", "How many entries, newest first (10 by default)")
  .flag("--json", "Print JSON")
  .example("mem log --since yesterday")
  .withStore("read", ({ db, filter: { projectId, session, since }, flags }) => {
    const scope = session ? { sessionId: requireSession(db, session).rowId } : { projectId };
    const entries = readLog(db, { ...scope, since, limit: flags.limit ?? 10 });
    if (flags.json) return { entries: entries.map(toJson) };
    if (entries.length > 0) return entries.map(renderLogEntry).join("\n\n");
    inform("No agent has been told anything here yet. `mem briefing` shows what the next will get.");
  });

import { parseCount } from "../../core/typed.ts";
import { findSessions, renderSession, sessionJson } from "../../history/sessions.ts";
import { command, currentSettings, type Flags, type Opened, withFilters, withStore } from "../context.ts";
import { note, printExact, printJson } from "../terminal.ts";

async function run({ db, filter, place }: Opened, words: string[], flags: Flags): Promise<void> {
  const limit = parseCount("--limit", flags.limit, 1) ?? 20;
  const found = await findSessions(db, currentSettings(), { ...filter, text: words.join(" "), limit: limit + 1 });
  const sessions = found.slice(0, limit);
  if (flags.json) return printJson({ sessions: sessions.map(sessionJson), more: found.length > limit });
  if (sessions.length === 0)
    return note("No sessions found. --all-projects looks everywhere, and `mem import` brings in earlier ones.");
  printExact(sessions.map((session) => renderSession(session, place.root, flags.allProjects)).join("\n"));
  note(
    `\nRead one: \`mem show ID\`. Continue it in any agent: \`mem handoff ID\`.${found.length > limit ? " --limit lists more." : ""}`,
  );
}

withFilters(
  command("sessions [...query]", "List sessions, newest first or by a query, with the command that resumes each"),
)
  .option("--limit <count>", "How many (20 by default)")
  .option("--json", "Print JSON")
  .example("  $ mem sessions")
  .example("  $ mem sessions retry loop --since 2w")
  .action(withStore(run));

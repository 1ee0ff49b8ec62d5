import type { CAC } from "cac";
import { countOf } from "../../core/typed.ts";
import { findSessions, renderSession, sessionJson } from "../../history/sessions.ts";
import { type FilterFlags, filterOf } from "../../recall/search/filter.ts";
import { openForReading } from "../../store/database.ts";
import { currentSettings, withFilters } from "../context.ts";
import { note, printExact, printJson } from "../terminal.ts";

async function run(words: string[], flags: FilterFlags & { limit?: number; json?: boolean }): Promise<void> {
  const limit = countOf("--limit", flags.limit, 1) ?? 20;
  using db = openForReading();
  const { filter, place } = filterOf(db, flags);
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

export default function register(cli: CAC): void {
  withFilters(
    cli.command("sessions [...query]", "List sessions, newest first or by a query, with the command that resumes each"),
  )
    .option("--limit <count>", "How many (20 by default)")
    .option("--json", "Print JSON")
    .example("  $ mem sessions")
    .example("  $ mem sessions retry loop --since 2w")
    .action(run);
}

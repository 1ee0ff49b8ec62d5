import { findSessions, renderSession, sessionJson } from "../../history/sessions.ts";
import { command, currentSettings } from "../context.ts";
import { inform, printExact } from "../terminal.ts";

command("sessions [...query]", "List sessions, newest first or by a query, with the command that resumes each")
  .filters()
  .count("--limit <count>", "How many (20 by default)")
  .flag("--json", "Print JSON")
  .example("mem sessions", "mem sessions retry loop --since 2w")
  .withStore("read", async ({ db, filter, place, flags: { limit = 20, json, allProjects } }, words: string[]) => {
    const found = await findSessions(db, currentSettings(), { ...filter, text: words.join(" "), limit: limit + 1 });
    const [sessions, more] = [found.slice(0, limit), found.length > limit];
    if (json) return { sessions: sessions.map(sessionJson), more };
    if (sessions.length === 0)
      return inform("No sessions found. --all-projects looks everywhere, and `mem import` brings in earlier ones.");
    printExact(sessions.map((session) => renderSession(session, place.root, allProjects)).join("\n"));
    const hint = more ? " --limit lists more." : "";
    inform(`\nRead one: \`mem show ID\`. Continue it in any agent: \`mem handoff ID\`.${hint}`);
  });

import type { CAC } from "cac";
import { findLastSession, readHandoff, renderHandoff } from "../../history/handoff.ts";
import { requireSession, sessionJson } from "../../history/sessions.ts";
import { type ProjectFlags, scopeOf } from "../../projects/typed.ts";
import { openUpToDate, PROJECT_OPTION } from "../context.ts";
import { printExact, printJson } from "../terminal.ts";

export default function register(cli: CAC): void {
  cli
    .command("handoff [session]", "Give any agent what it needs to continue a session, by default this branch's last")
    .option(...PROJECT_OPTION)
    .option("--json", "Print JSON")
    .example('  $ codex "$(mem handoff) Pick up where it left off."')
    .action(async (typed: string | undefined, flags: ProjectFlags & { json?: boolean }) => {
      using db = await openUpToDate();
      const { project, place } = scopeOf(db, flags);
      const session =
        typed === undefined ? findLastSession(db, project?.id ?? 0, place) : requireSession(db, String(typed));
      const handoff = readHandoff(db, session, place);
      if (flags.json) printJson({ ...handoff, session: sessionJson(session) });
      else printExact(renderHandoff(handoff));
    });
}

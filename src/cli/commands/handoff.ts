import { findLastSession, readHandoff, renderHandoff } from "../../history/handoff.ts";
import { requireSession, sessionJson } from "../../history/sessions.ts";
import { command, type Flags, type Opened, openUpToDate, PROJECT_OPTION, withStore } from "../context.ts";
import { printExact, printJson } from "../terminal.ts";

function run({ db, project, place }: Opened, typed: string | undefined, flags: Flags): void {
  const session =
    typed === undefined ? findLastSession(db, project?.id ?? 0, place) : requireSession(db, String(typed));
  const handoff = readHandoff(db, session, place);
  if (flags.json) printJson({ ...handoff, session: sessionJson(session) });
  else printExact(renderHandoff(handoff));
}

command("handoff [session]", "Give any agent what it needs to continue a session, by default this branch's last")
  .option(...PROJECT_OPTION)
  .option("--json", "Print JSON")
  .example('  $ codex "$(mem handoff) Pick up where it left off."')
  .action(withStore(run, openUpToDate));

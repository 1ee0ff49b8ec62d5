import { findLastSession, readHandoff, renderHandoff } from "../../history/handoff.ts";
import { requireSession, sessionJson } from "../../history/sessions.ts";
import { command, PROJECT } from "../context.ts";
import { printExact } from "../terminal.ts";

command("handoff [session]", "Give any agent what it needs to continue a session, by default this branch's last")
  .option(...PROJECT)
  .flag("--json", "Print JSON")
  .example('codex "$(mem handoff) Pick up where it left off."')
  .withStore("read latest", ({ db, project, place, flags }, typed?: string) => {
    const session = typed === undefined ? findLastSession(db, project?.id ?? 0, place) : requireSession(db, typed);
    const handoff = readHandoff(db, session, place);
    return flags.json ? { ...handoff, session: sessionJson(session) } : printExact(renderHandoff(handoff));
  });

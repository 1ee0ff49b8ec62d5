import { MemError } from "../../core/errors.ts";
import { readRecords, recordJson, renderRecords } from "../../history/record.ts";
import { recordOpened } from "../../recall/inject/audience.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById, parseId } from "../../store/memories.ts";
import { findSessionsByPrefix } from "../../store/sessions.ts";
import { command, whoRuns } from "../context.ts";
import { print, printJson } from "../terminal.ts";

/** Agents' shell tools truncate longer output at an arbitrary place. */
const PAGE_BYTES = 10_000;

/** Eight digits may be a session's short id. Unknown hex also counts as a session, so that the error says "session". */
function namesSession(db: Db, typed: string): boolean {
  if (/^[#\d, ]*$/.test(typed) && !/^\d{8}$/.test(typed)) return false;
  return findSessionsByPrefix(db, typed).length > 0 || /^(?=.*\D)[\da-f-]{6,}$/.test(typed);
}

command("show <...ids>", "Print memories in full with their evidence, or a session as a conversation")
  .flag("--full", "Print everything, instead of about 10,000 characters")
  .count("--from <turn>", "Start a session at this turn")
  .flag("--json", "Print JSON")
  .example("mem show 42 57", "mem show 3f2a9c1e")
  .withStore("read", async ({ db, place, flags: { full, from = 1, json } }, typed: [string, ...string[]]) => {
    const budgetBytes = full ? Infinity : PAGE_BYTES;
    if (typed.length === 1 && namesSession(db, typed[0])) {
      const { requireSession, sessionJson } = await import("../../history/sessions.ts");
      const { readTurns, renderConversation } = await import("../../history/conversation.ts");
      const session = requireSession(db, typed[0]);
      if (json) return { session: sessionJson(session), turns: [...readTurns(db, session.rowId, from - 1)] };
      return renderConversation(db, session, from, budgetBytes);
    }
    const ids = [...new Set(typed.flatMap((word) => word.split(/,(?=.)/)).map(parseId))];
    const memories = memoriesById(db, ids);
    const records = readRecords(db, memories, place);
    const more = (cut: number[]): string => `In full: mem show --full ${cut.join(" ")}`;
    if (json) printJson({ records: records.map(recordJson) });
    else if (records.length > 0) print(renderRecords(records, { budgetBytes, more }));
    if (whoRuns() === "agent") recordOpened(db, memories);
    const missing = ids.filter((id) => !memories.some((memory) => memory.id === id));
    if (missing.length > 0) throw new MemError(`there is no memory #${missing.join(", #")}`);
  });

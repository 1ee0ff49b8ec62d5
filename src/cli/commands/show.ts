import { MemError } from "../../core/errors.ts";
import { parseCount } from "../../core/typed.ts";
import { readRecords, recordJson, renderRecords } from "../../history/record.ts";
import { noteOpened } from "../../recall/inject/shown.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById, parseId } from "../../store/memories.ts";
import { findSessionsByRef } from "../../store/sessions.ts";
import { command, type Flags, type Opened, withStore } from "../context.ts";
import { speaker } from "../speaker.ts";
import { print, printJson } from "../terminal.ts";

/** Agents' shells cut longer output at a place of their own choosing. */
const PAGE_BYTES = 10_000;

type ShowFlags = Flags & { full?: boolean; from?: number };

async function showSession(db: Db, typed: string, flags: ShowFlags): Promise<void> {
  const { requireSession, sessionJson } = await import("../../history/sessions.ts");
  const { readConversation, renderConversation } = await import("../../history/conversation.ts");
  const [session, from] = [requireSession(db, typed), parseCount("--from", flags.from, 1) ?? 1];
  if (flags.json) printJson({ session: sessionJson(session), turns: readConversation(db, session.rowId, from - 1) });
  else print(renderConversation(db, session, from, flags.full ? Infinity : PAGE_BYTES));
}

async function run({ db, place }: Opened, typed: string[], flags: ShowFlags): Promise<void> {
  const only = typed.length === 1 ? String(typed[0]) : "";
  const isSession = /^\d{8}$/.test(only) || !/^[#\d, ]*$/.test(only);
  if (isSession && (findSessionsByRef(db, only).length > 0 || /^(?=.*\D)[\da-f-]{6,}$/.test(only)))
    return await showSession(db, only, flags);
  const ids = [...new Set(typed.flatMap((word) => String(word).split(/,(?=.)/)).map(parseId))];
  const memories = memoriesById(db, ids);
  const records = readRecords(db, memories, place);
  const more = (cut: number[]): string => `In full: mem show --full ${cut.join(" ")}`;
  if (flags.json) printJson({ records: records.map(recordJson) });
  else if (records.length > 0) print(renderRecords(records, { budgetBytes: flags.full ? Infinity : PAGE_BYTES, more }));
  if (speaker() === "agent") noteOpened(db, memories);
  const missing = ids.filter((id) => !memories.some((memory) => memory.id === id));
  if (missing.length > 0) throw new MemError(`there is no memory #${missing.join(", #")}`);
}

command("show <...ids>", "Print memories in full with their evidence, or a session as a conversation")
  .option("--full", "Print everything, instead of about 10,000 characters")
  .option("--from <turn>", "Start a session at this turn")
  .option("--json", "Print JSON")
  .example("  $ mem show 42 57")
  .example("  $ mem show 3f2a9c1e")
  .action(withStore(run));

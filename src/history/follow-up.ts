/** A drain pass that notes, for `mem log` and `mem stats`, which commands failed and which calls used what was told. */
import type { Call, Event } from "../core/event.ts";
import { readFields } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";
import { hashParts, oneLine } from "../core/text.ts";
import { errorLines, hasFailed } from "../observe/builtin/failure.ts";
import { findRecurring } from "../recall/inject/same-error.ts";
import { type Db, write } from "../store/database.ts";
import type { Pass } from "../store/pass.ts";
import { readState, writeState } from "../store/state.ts";
import { type EventRow, toEvent } from "../store/turns.ts";
import { type LogEntry, readLog } from "./log.ts";

const EVENTS_PER_TRANSACTION = 500;
/** A shorter value turns up in commands by chance. */
const VALUE_MIN_CHARS = 4;
/** With fewer words, as in "1 failed", a line does not tell one error from another. */
const ERROR_MIN_WORDS = 4;
const NOTE = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?)";

/** Whether a call ran the memory's command, typed its value, or applied its fix. */
function isUse(memory: Memory, { action, input, files }: Call): boolean {
  const { ran = [] } = readFields(memory, "fix");
  const commands = action === "run" ? [...ran, readFields(memory, "command").command] : [];
  const isTyped = (text = ""): boolean => text.length >= VALUE_MIN_CHARS && oneLine(input).includes(text);
  const editsFix = memory.role === "fix" && action === "edit" && files.some((file) => memory.files.includes(file));
  return editsFix || [...commands, readFields(memory, "value").value].some(isTyped);
}

function noteEvent(db: Db, event: Event, call: Call, log: LogEntry[]): void {
  const failed = hasFailed(event);
  const [error = ""] = failed && call.action === "run" ? errorLines(event.text) : [];
  const words = error.replace(/\S*\d\S*/g, "").match(/\p{L}+/gu) ?? [];
  if (words.length >= ERROR_MIN_WORDS)
    db.query("INSERT OR IGNORE INTO failures VALUES (?, ?)").run(event.id, hashParts(...words));
  for (const { id, occasion, items } of log.filter(({ time }) => time < event.time))
    for (const item of items) {
      const { memory } = item;
      const known = readFields(memory, "fix").error;
      if (failed && known && occasion !== "failure" && findRecurring([{ error: known }], event.text).length > 0) {
        item.recurred = true;
        db.query(NOTE).run(id, memory.id, "recurred");
      }
      // A fix counts as applied only in answer to its error.
      if (!failed && (!known || item.recurred) && isUse(memory, call)) db.query(NOTE).run(id, memory.id, "used");
    }
}

export const followUp: Pass = async ({ db }) => {
  // An imported session was told nothing, so only its plain failures are read.
  const sql = `SELECT w.*, t.session_id AS sessionId FROM events e CROSS JOIN turns t ON t.id = e.turn_id
    CROSS JOIN whole_events w ON w.id = e.id WHERE e.id > ? AND e.id <= ? AND e.call ->> 'action' IN ('run', 'edit')
    AND (NOT t.imported OR e.call ->> 'failed')`;
  const newest = Number(db.query("SELECT max(id) FROM events").values()[0]?.[0]);
  const told = new Map<number, LogEntry[]>();
  for (let from = readState<number>(db, "followed") ?? 0; from < newest; from += EVENTS_PER_TRANSACTION) {
    const to = Math.min(newest, from + EVENTS_PER_TRANSACTION);
    write(db, () => {
      for (const { sessionId, ...row } of db.query<EventRow & { sessionId: number }, number[]>(sql).all(from, to)) {
        const [event, log] = [toEvent(row), told.getOrInsertComputed(sessionId, () => readLog(db, { sessionId }))];
        if (event.call) noteEvent(db, event, event.call, log);
      }
      writeState(db, "followed", to);
    });
    await Bun.sleep(1);
  }
};

/** A drain pass that notes, for `mem log` and `mem stats`, which commands failed and which calls used what was told. */
import type { Call, Event } from "../core/event.ts";
import { readFields } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";
import { hashParts, oneLine } from "../core/text.ts";
import { errorLines, hasFailed } from "../observe/builtin/failure.ts";
import { findRecurring } from "../recall/inject/same-error.ts";
import { type Db, run, selectValue, write } from "../store/database.ts";
import type { Pass } from "../store/pass.ts";
import { readState, writeState } from "../store/state.ts";
import { type LogEntry, readLog } from "./log.ts";
import { selectEvents } from "./queries.ts";

const EVENTS_PER_TRANSACTION = 500;
/** A shorter value turns up in commands by chance. */
const VALUE_MIN_CHARS = 4;
/** With fewer words, as in "1 failed", a line does not tell one error from another. */
const ERROR_MIN_WORDS = 4;
const NOTE_FAILURE = "INSERT OR IGNORE INTO failures VALUES (?, ?)";
const NOTE_USE = "INSERT OR IGNORE INTO uses VALUES (?, ?, ?)";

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
  const [errorLine = ""] = failed && call.action === "run" ? errorLines(event.text) : [];
  const words = errorLine.replace(/\S*\d\S*/g, "").match(/\p{L}+/gu) ?? [];
  if (words.length >= ERROR_MIN_WORDS) run(db, NOTE_FAILURE, event.id, hashParts(...words));
  for (const { id, occasion, items } of log.filter(({ time }) => time < event.time))
    for (const item of items) {
      const { error } = readFields(item.memory, "fix");
      // A memory that was told in answer to a failure already counts as recurred.
      const recurs = failed && occasion !== "failure" && error && findRecurring([{ error }], event.text).length > 0;
      // A fix counts as applied only after its error has come back.
      const isUsed = !failed && (!error || item.recurred) && isUse(item.memory, call);
      if (recurs) item.recurred = true;
      if (recurs || isUsed) run(db, NOTE_USE, id, item.memory.id, recurs ? "recurred" : "used");
    }
}

export const followUp: Pass = async ({ db }) => {
  // An imported session was told nothing, so only the calls that its host marked as failed are read.
  const calls = `SELECT e.id FROM events e CROSS JOIN turns t ON t.id = e.turn_id WHERE e.id > ? AND e.id <= ?
    AND e.call ->> 'action' IN ('run', 'edit') AND (NOT t.imported OR e.call ->> 'failed')`;
  const newest = selectValue(db, "SELECT max(id) FROM events") ?? 0;
  const told = new Map<number, LogEntry[]>();
  for (let from = readState<number>(db, "followed") ?? 0; from < newest; from += EVENTS_PER_TRANSACTION) {
    const to = Math.min(newest, from + EVENTS_PER_TRANSACTION);
    write(db, () => {
      for (const { sessionId, ...event } of selectEvents(db, calls, from, to)) {
        const log = told.getOrInsertComputed(sessionId, () => readLog(db, { sessionId }));
        if (event.call) noteEvent(db, event, event.call, log);
      }
      writeState(db, "followed", to);
    });
    await Bun.sleep(1);
  }
};

/** A drain pass that notes, for `mem log` and `mem stats`, which commands failed and which calls used what was told. */
import type { Event } from "../core/event.ts";
import { fieldsOf } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";
import { digestOf, oneLine } from "../core/text.ts";
import { errorLines, hasFailed } from "../observe/builtin/failure.ts";
import { type Db, write } from "../store/database.ts";
import { memoriesById } from "../store/memories.ts";
import type { Pass } from "../store/pass.ts";
import { readState, writeState } from "../store/state.ts";
import { type EventRow, toEvent } from "../store/turns.ts";

const EVENTS_PER_TRANSACTION = 500;
/** A shorter value turns up in commands by chance. */
const VALUE_MIN_CHARS = 4;
/** With fewer words, as in "1 failed", a line does not tell one error from another. */
const ERROR_MIN_WORDS = 4;

/** Whether a call that succeeded ran the memory's command, typed its value, or applied its fix. */
function isUse(memory: Memory, { call }: Event): boolean {
  const { ran = [], edits = [] } = fieldsOf(memory, "fix");
  if (call?.action === "edit" && call.files.some((file) => edits.includes(file))) return true;
  const commands = call?.action === "run" ? [...ran, fieldsOf(memory, "command").command] : [];
  const typed = [...commands, fieldsOf(memory, "value").value];
  return typed.some((text) => text && text.length >= VALUE_MIN_CHARS && oneLine(call?.input ?? "").includes(text));
}

function noteEvent(db: Db, event: Event, told: { id: number; time: number; memories: Memory[] }[]): void {
  if (hasFailed(event)) {
    const words =
      (event.call?.action === "run" &&
        errorLines(event.text)[0]
          ?.replace(/\S*\d\S*/g, "")
          .match(/\p{L}+/gu)) ||
      [];
    if (words.length >= ERROR_MIN_WORDS)
      db.query("INSERT OR IGNORE INTO failures VALUES (?, ?)").run(event.id, digestOf(...words).slice(0, 12));
    return;
  }
  for (const { id, memories } of told.filter(({ time }) => time < event.time))
    for (const memory of memories.filter((each) => isUse(each, event)))
      db.query("INSERT OR IGNORE INTO uses VALUES (?, ?)").run(id, memory.id);
}

function readTold(db: Db, sessionId: number): Parameters<typeof noteEvent>[2] {
  const sql = "SELECT id, time, ids, occasion FROM injections WHERE session_id = ?";
  const rows = db.query<{ id: number; time: number; ids: string; occasion: string }, [number]>(sql).all(sessionId);
  // Editing a file applies a fix only in answer to its error.
  return rows.map(({ ids, occasion, ...row }) => ({
    ...row,
    memories: memoriesById(db, JSON.parse(ids)).filter(({ role }) => role !== "fix" || occasion === "failure"),
  }));
}

export const followUp: Pass = async ({ db }) => {
  // An imported session was told nothing, so only its plain failures are read.
  const sql = `SELECT w.*, t.session_id AS sessionId FROM events e CROSS JOIN turns t ON t.id = e.turn_id
    CROSS JOIN whole_events w ON w.id = e.id WHERE e.id > ? AND e.id <= ? AND e.call ->> 'action' IN ('run', 'edit')
    AND (NOT t.imported OR e.call ->> 'failed')`;
  const newest = Number(db.query("SELECT max(id) FROM events").values()[0]?.[0]);
  const told = new Map<number, ReturnType<typeof readTold>>();
  for (let from = readState<number>(db, "followed") ?? 0; from < newest; from += EVENTS_PER_TRANSACTION) {
    const to = Math.min(newest, from + EVENTS_PER_TRANSACTION);
    write(db, () => {
      for (const row of db.query<EventRow & { sessionId: number }, number[]>(sql).all(from, to))
        noteEvent(
          db,
          toEvent(row),
          told.getOrInsertComputed(row.sessionId, () => readTold(db, row.sessionId)),
        );
      writeState(db, "followed", to);
    });
    await Bun.sleep(1);
  }
};

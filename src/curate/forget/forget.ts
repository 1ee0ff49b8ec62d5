/** Deletes what a plan lists, and leaves tombstones. Nothing is distilled again, so no other memory changes. */

import { MemError } from "../../core/errors.ts";
import { QUICK_LOCK, waitForLock } from "../../core/lock.ts";
import { forgetMarks } from "../../privacy/marks.ts";
import { causalTime } from "../../store/clock.ts";
import { fingerprint } from "../../store/content.ts";
import { type Db, hasRow, IN_LIST, run, selectColumn, selectRow, selectValue, write } from "../../store/database.ts";
import { eraseOwnWords } from "../../store/erase.ts";
import { purgeIndex, unindexInBulk } from "../../store/indexing.ts";
import { memoriesById, selectMemories } from "../../store/memories.ts";
import { sessionById } from "../../store/sessions.ts";
import { relinkPredecessors } from "../../store/supersede.ts";
import { addTombstone, keysInProject, sessionKey } from "../../store/tombstones.ts";
import { findRowsContaining, inScope, isWholeProject, type Plan, selectEvidence, selectStrings } from "./plan.ts";

/** Adds tombstones for each fact's first and latest wording, so that a later session cannot create it again. */
function addFactTombstones(db: Db, ids: number[], time: number): void {
  for (const memory of selectMemories(db, `m.id ${IN_LIST} AND +m.kind = 'observation'`, ids)) {
    const first = selectValue(db, "SELECT fingerprint FROM memories WHERE id = ?", memory.id);
    for (const print of [first, fingerprint(memory)])
      if (print) addTombstone(db, keysInProject(db, memory.projectId, print)[0] ?? "", time);
  }
}

function deleteEvents(db: Db, events: number[], time: number): void {
  const turns = selectColumn(db, `SELECT DISTINCT turn_id FROM events WHERE id ${IN_LIST}`, events);
  run(db, `INSERT OR IGNORE INTO tombstones SELECT key, ${time} FROM events WHERE id ${IN_LIST}`, events);
  run(db, `DELETE FROM events WHERE id ${IN_LIST}`, events);
  const left = "(SELECT count(*) FROM events WHERE turn_id = turns.id)";
  const emptied = `events = ${left}, pending = min(pending, ${left}), erased = 1, summary = NULL`;
  run(db, `UPDATE turns SET ${emptied} WHERE id ${IN_LIST}`, turns);
}

/** Skips a passage that has no event here: a synced copy, or one whose event has just been deleted. */
function eraseWords(db: Db, ids: number[]): void {
  const erasable = `m.id ${IN_LIST} AND (+m.kind = 'observation' OR EXISTS (SELECT 1 FROM evidence WHERE memory_id = m.id))`;
  for (const memory of selectMemories(db, erasable, ids)) eraseOwnWords(db, memory, selectEvidence(db, memory.id));
}

function deleteMemories(db: Db, ids: number[], time: number): void {
  run(db, `INSERT OR IGNORE INTO tombstones SELECT gid, ${time} FROM memories WHERE id ${IN_LIST}`, ids);
  run(db, `DELETE FROM acts WHERE gid IN (SELECT gid FROM memories WHERE id ${IN_LIST})`, ids);
  const superseding = `SELECT DISTINCT superseded_by FROM memories WHERE superseded_by ${IN_LIST} AND +id NOT ${IN_LIST}`;
  for (const { id, observer, supersededBy } of memoriesById(db, selectColumn(db, superseding, ids, ids))) {
    // Forgetting a correction revives the memory that it corrected. Forgetting later work does not revive an old fact.
    if (observer === "manual" || supersededBy !== null) relinkPredecessors(db, id);
  }
  unindexInBulk(db, ids.length, () => run(db, `DELETE FROM memories WHERE id ${IN_LIST}`, ids));
}

/** A fact that other sessions also stated stays, and moves to the latest of those sessions. */
function moveToRemainingWork(db: Db, repeated: number[]): void {
  const said = `FROM evidence v JOIN events e ON e.id = v.event_id JOIN turns t ON t.id = e.turn_id
    JOIN sessions s ON s.id = t.session_id WHERE v.memory_id = memories.id`;
  const sql = `UPDATE memories SET (session_id, time) = (SELECT t.session_id, max(e.time) ${said}),
    fields = json_replace(fields, '$.saidIn', json((SELECT json_group_array(DISTINCT s.ref) ${said}))) WHERE id ${IN_LIST}`;
  run(db, sql, repeated);
}

/**
 * Another device may have a session's memories but not its events, so the session gets a tombstone of its own, for
 * the project or for all its work. The second kind also blocks importing events that only its transcript has.
 */
function addSessionTombstones(db: Db, { sessions, selection }: Plan, time: number): void {
  const until = Math.min(time, (selection.before ?? Infinity) - 1);
  for (const { id, projectId } of sessions) {
    const { host = "", ref = "" } = sessionById(db, id) ?? {};
    const emptied = selectValue(db, "SELECT sum(events) FROM turns WHERE session_id = ?", id) === 0;
    const whole = selection.projectId === undefined || emptied;
    const [key = ""] = whole ? [sessionKey(host, ref)] : keysInProject(db, projectId, sessionKey(host, ref));
    addTombstone(db, key, until);
    if (emptied || (whole && selection.before === undefined)) forgetMarks(host, ref);
  }
}

/** The tables besides events and memories that hold text, each with its text columns. */
const TURN_TEXTS = { snapshots: ["path", "text"], citations: ["path", "symbol"] };
const PROJECT_TEXTS = { renames: ["old", "symbol", "new"], topics: ["name", "options"], merges: ["branch", "target"] };

/** Removes the text from turn summaries, branch names and the tables above. */
function deleteTraces(db: Db, { selection, branches }: Plan, text: string): void {
  const turns = inScope(selection, "started_at");
  const summaries = `SELECT id, ${selectStrings("summary")} FROM turns WHERE summary NOT NULL AND ${turns}`;
  run(db, `UPDATE turns SET summary = NULL WHERE id ${IN_LIST}`, findRowsContaining(db, summaries, text));
  const here = inScope({ projectId: selection.projectId });
  for (const [table, columns] of Object.entries({ ...TURN_TEXTS, ...PROJECT_TEXTS })) {
    const rows = `${table} WHERE ${table in TURN_TEXTS ? `turn_id IN (SELECT id FROM turns WHERE ${turns})` : here}`;
    const held = findRowsContaining<string>(db, `SELECT json_array(${columns}) AS id, ${columns} FROM ${rows}`, text);
    run(db, `DELETE FROM ${rows} AND json_array(${columns}) ${IN_LIST}`, held);
  }
  if (branches.length === 0) return;
  run(db, `UPDATE memories SET branch = NULL WHERE branch ${IN_LIST} AND ${inScope(selection)}`, branches);
  run(db, `UPDATE turns SET branch = NULL WHERE branch ${IN_LIST} AND ${turns}`, branches);
}

/** The project's row stays while there is a sync remote, which must be told which project lost memories. */
function dropProject(db: Db, id: number): void {
  const unused = (by: string): string =>
    `NOT EXISTS (SELECT 1 FROM turns WHERE ${by}) AND NOT EXISTS (SELECT 1 FROM memories WHERE ${by})`;
  for (const table of ["injections", ...Object.keys(PROJECT_TEXTS)])
    run(db, `DELETE FROM ${table} WHERE project_id = ?`, id);
  run(db, "DELETE FROM turns WHERE project_id = ? AND events = 0", id);
  run(db, `DELETE FROM sessions WHERE project_id = ? AND ${unused("session_id = sessions.id")}`, id);
  if (!hasRow(db, "SELECT 1 FROM remotes"))
    run(db, `DELETE FROM projects WHERE id = ?1 AND ${unused("project_id = ?1")}`, id);
}

/**
 * Carries out a plan in one transaction. The caller then purges the index and the WAL. With `receivedAt`, another
 * device decided it at that time, and has sent the tombstones of the facts that it meant.
 */
export function forget(db: Db, plan: Plan, receivedAt?: number): void {
  const time = receivedAt ?? causalTime(db, Date.now());
  const { selection, memories } = plan;
  write(db, () => {
    if (receivedAt === undefined && (selection.ids || selection.text)) addFactTombstones(db, memories, time);
    deleteEvents(db, plan.events, time);
    // Only forgetting by id leaves events to erase words from. Every other selection deletes whole events.
    if (selection.ids) eraseWords(db, memories);
    deleteMemories(db, memories, time);
    moveToRemainingWork(db, plan.repeated);
    addSessionTombstones(db, plan, time);
    if (selection.text) deleteTraces(db, plan, selection.text);
    if (selection.projectId && isWholeProject(selection)) dropProject(db, selection.projectId);
  });
}

/** Deleted text is zeroed in the database, but earlier copies of its pages stay in the WAL until this has run. */
export function purgeWal(db: Db): boolean {
  return selectRow<{ busy: number }>(db, "PRAGMA wal_checkpoint(TRUNCATE)")?.busy === 0;
}

/** Forgets, and returns once no file in the data folder holds the text. */
export async function forgetNow(db: Db, plan: Plan): Promise<void> {
  using _lock = await waitForLock(QUICK_LOCK);
  const sql = `SELECT group_concat(title || ' ' || text || ' ' || terms || ' ' || fields, ' ') FROM memories WHERE id ${IN_LIST}`;
  const removed = plan.selection.ids && selectValue<string>(db, sql, plan.memories);
  forget(db, plan);
  if (isWholeProject(plan.selection)) (await import("../../code/symbol-cache.ts")).dropSymbolCache();
  purgeIndex(db, removed);
  const until = "until the program that is reading the database closes it";
  if (!purgeWal(db)) throw new MemError(`it is forgotten, but its bytes stay in mem.db-wal ${until}`);
}

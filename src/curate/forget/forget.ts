/** Carrying out a plan. What goes leaves a tombstone, and nothing is distilled again, so no other memory changes. */

import { QUICK_LOCK } from "../../core/drain-locks.ts";
import { MemError } from "../../core/errors.ts";
import { waitForLock } from "../../core/lock.ts";
import { forgetMarks } from "../../privacy/marks.ts";
import { causalTime } from "../../store/clock.ts";
import { fingerprint } from "../../store/content.ts";
import { type Db, IN_LIST, write } from "../../store/database.ts";
import { eraseOwnWords } from "../../store/erase.ts";
import { purgeIndex, unindexingTogether } from "../../store/indexing.ts";
import { memoriesById, selectMemories } from "../../store/memories.ts";
import { sessionById } from "../../store/sessions.ts";
import { run, selectColumn } from "../../store/sql.ts";
import { leaveSubject } from "../../store/supersede.ts";
import { addTombstone, keysInProject, sessionKey } from "../../store/tombstones.ts";
import { filterHolding, findHolding, isWholeProject, joinColumns, type Plan, selectEvidence, within } from "./plan.ts";

/** Tombstones for the facts themselves, in their first and last wordings, so that a later session cannot find them again. */
function buryFacts(db: Db, ids: number[], time: number): void {
  for (const memory of selectMemories(db, `m.id ${IN_LIST} AND +m.kind = 'observation'`, ids)) {
    const [first] = selectColumn(db, "SELECT fingerprint FROM memories WHERE id = ?", memory.id);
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
    // Forgetting a correction undoes it. What later work outdated is no truer for that work being forgotten.
    if (observer === "manual" || supersededBy !== null) leaveSubject(db, id);
  }
  unindexingTogether(db, ids.length, () => run(db, `DELETE FROM memories WHERE id ${IN_LIST}`, ids));
}

/** What another session said too now belongs to the last one that said it. */
function moveToRemainingWork(db: Db, repeated: number[]): void {
  const said = `FROM evidence v JOIN events e ON e.id = v.event_id JOIN turns t ON t.id = e.turn_id
    JOIN sessions s ON s.id = t.session_id WHERE v.memory_id = memories.id`;
  const sql = `UPDATE memories SET (session_id, time) = (SELECT t.session_id, max(e.time) ${said}),
    fields = json_replace(fields, '$.saidIn', json((SELECT json_group_array(DISTINCT s.ref) ${said}))) WHERE id ${IN_LIST}`;
  run(db, sql, repeated);
}

/**
 * A device that has only copies of a session's memories cannot name its events, so the session's work in the project gets
 * a tombstone of its own. One for the whole session also keeps out what only its transcript holds.
 */
function burySessions(db: Db, { sessions, selection }: Plan, time: number): void {
  const until = Math.min(time, (selection.before ?? Number.POSITIVE_INFINITY) - 1);
  const emptied = db.query("SELECT 1 FROM turns WHERE session_id = ? GROUP BY session_id HAVING sum(events) = 0");
  for (const { id, projectId } of sessions) {
    const { host = "", ref = "" } = sessionById(db, id) ?? {};
    const whole = selection.projectId === undefined || emptied.get(id);
    addTombstone(
      db,
      (whole ? sessionKey(host, ref) : keysInProject(db, projectId, sessionKey(host, ref))[0]) ?? "",
      until,
    );
    if (whole && (selection.before === undefined || emptied.get(id))) forgetMarks(host, ref);
  }
}

/** The other tables that hold text, and its columns. */
const TURN_TEXTS = { snapshots: ["path", "text"], citations: ["path", "symbol"] };
const PROJECT_TEXTS = { renames: ["old", "symbol", "new"], topics: ["name", "options"], merges: ["branch", "target"] };

function deleteTraces(db: Db, { selection, branches }: Plan, text: string): void {
  const turns = within(selection, "started_at");
  const summaries = `SELECT id, '' AS plain, summary AS json FROM turns WHERE summary NOT NULL AND ${turns}`;
  run(db, `UPDATE turns SET summary = NULL WHERE id ${IN_LIST}`, findHolding(db, summaries, text));
  const here = within({ projectId: selection.projectId });
  for (const [table, columns] of Object.entries({ ...TURN_TEXTS, ...PROJECT_TEXTS })) {
    const rows = `${table} WHERE ${table in TURN_TEXTS ? `turn_id IN (SELECT id FROM turns WHERE ${turns})` : here}`;
    const held = filterHolding(selectColumn<string>(db, `SELECT ${joinColumns(...columns)} FROM ${rows}`), text);
    run(db, `DELETE FROM ${rows} AND ${joinColumns(...columns)} ${IN_LIST}`, held);
  }
  if (branches.length === 0) return;
  run(db, `UPDATE memories SET branch = NULL WHERE branch ${IN_LIST} AND ${within(selection)}`, branches);
  run(db, `UPDATE turns SET branch = NULL WHERE branch ${IN_LIST} AND ${turns}`, branches);
}

/** A remote still has to be told whose memories went, so with one the project's row stays. */
function dropProject(db: Db, id: number): void {
  const unusedAs = (column: string, own: string): string =>
    ["turns", "memories"].map((table) => `NOT EXISTS (SELECT 1 FROM ${table} WHERE ${column} = ${own})`).join(" AND ");
  for (const table of ["injections", ...Object.keys(PROJECT_TEXTS)])
    run(db, `DELETE FROM ${table} WHERE project_id = ?`, id);
  run(db, "DELETE FROM turns WHERE project_id = ? AND events = 0", id);
  run(db, `DELETE FROM sessions WHERE project_id = ? AND ${unusedAs("session_id", "sessions.id")}`, id);
  run(
    db,
    `DELETE FROM projects WHERE id = ?1 AND ${unusedAs("project_id", "?1")} AND NOT EXISTS (SELECT 1 FROM remotes)`,
    id,
  );
}

/**
 * Carries out a plan in one transaction. The caller then purges the index and the WAL. With `receivedAt`, another device
 * decided it at that time, and has sent the tombstones of the facts that it meant.
 */
export function forget(db: Db, plan: Plan, receivedAt?: number): void {
  const time = receivedAt ?? causalTime(db, Date.now());
  const { selection, memories } = plan;
  write(db, () => {
    if (receivedAt === undefined && (selection.ids || selection.text)) buryFacts(db, memories, time);
    deleteEvents(db, plan.events, time);
    // Any other selection takes whole events.
    if (selection.ids) eraseWords(db, memories);
    deleteMemories(db, memories, time);
    moveToRemainingWork(db, plan.repeated);
    burySessions(db, plan, time);
    if (selection.text) deleteTraces(db, plan, selection.text);
    if (selection.projectId && isWholeProject(selection)) dropProject(db, selection.projectId);
  });
}

/** Deleted text is zeroed in the database, but earlier copies of its pages stay in the WAL until this has run. */
export function purgeWal(db: Db): boolean {
  return db.query<{ busy: number }, []>("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy === 0;
}

/** Forgets, and returns once no file in the data folder holds the text. */
export async function forgetNow(db: Db, plan: Plan): Promise<void> {
  using _lock = await waitForLock(QUICK_LOCK);
  const sql = `SELECT group_concat(title || ' ' || text || ' ' || terms || ' ' || fields, ' ') FROM memories WHERE id ${IN_LIST}`;
  const [removed] = plan.selection.ids ? selectColumn<string>(db, sql, plan.memories) : [];
  forget(db, plan);
  if (isWholeProject(plan.selection)) (await import("../../code/symbol-cache.ts")).dropSymbolCache();
  purgeIndex(db, removed);
  if (!purgeWal(db)) {
    throw new MemError(
      "it is forgotten, but its bytes stay in mem.db-wal until the program that is reading the database closes it",
    );
  }
}

/** Carrying out a plan. What goes leaves a tombstone, and nothing is distilled again, so no other memory changes. */
import { QUICK_LOCK } from "../../core/drain-locks.ts";
import { MemError } from "../../core/errors.ts";
import { waitForLock } from "../../core/lock.ts";
import { forgetMarks } from "../../privacy/marks.ts";
import { causalTime } from "../../store/clock.ts";
import { fingerprint } from "../../store/content.ts";
import { type Db, IN, write } from "../../store/database.ts";
import { eraseOwnWords } from "../../store/erase.ts";
import { purgeIndex, unindexingTogether } from "../../store/indexing.ts";
import { memoriesById } from "../../store/memories.ts";
import { sessionById } from "../../store/sessions.ts";
import { leaveSubject } from "../../store/supersede.ts";
import { bury, keysInProject, sessionKey } from "../../store/tombstones.ts";
import { findHolding, isWholeProject, type Plan, selectEvidence, selectIds, within } from "./plan.ts";

function runOn(db: Db, list: unknown[], sql: string): void {
  db.query(sql).run(JSON.stringify(list));
}

/** So that a later session which proves the same does not bring it back, in its last wording or its first. */
function buryFacts(db: Db, ids: number[], time: number): void {
  const sql = `SELECT id, fingerprint FROM memories WHERE id ${IN} AND +kind = 'observation'`;
  const stored = new Map(db.query(sql).values(JSON.stringify(ids)) as [number, number][]);
  for (const memory of memoriesById(db, [...stored.keys()]))
    for (const print of [fingerprint(memory), stored.get(memory.id) || fingerprint(memory)])
      bury(db, keysInProject(db, memory.projectId, print)[0] ?? "", time);
}

function deleteEvents(db: Db, events: number[], time: number): void {
  const turns = selectIds(db, `SELECT DISTINCT turn_id FROM events WHERE id ${IN}`, events);
  runOn(db, events, `INSERT OR IGNORE INTO tombstones SELECT key, ${time} FROM events WHERE id ${IN}`);
  runOn(db, events, `DELETE FROM events WHERE id ${IN}`);
  const left = "(SELECT count(*) FROM events WHERE turn_id = turns.id)";
  const emptied = `events = ${left}, pending = min(pending, ${left}), erased = 1, summary = NULL`;
  runOn(db, turns, `UPDATE turns SET ${emptied} WHERE id ${IN}`);
}

/** A passage with no event here, because it is a copy or its event has just gone, is skipped. */
function eraseWords(db: Db, ids: number[]): void {
  const sql = `SELECT id FROM memories m WHERE id ${IN} AND (+kind = 'observation' OR id IN (SELECT memory_id FROM evidence WHERE memory_id = m.id))`;
  for (const memory of memoriesById(db, selectIds(db, sql, ids)))
    eraseOwnWords(db, memory, selectEvidence(db, memory.id));
}

function deleteMemories(db: Db, ids: number[], time: number): void {
  runOn(db, ids, `INSERT OR IGNORE INTO tombstones SELECT gid, ${time} FROM memories WHERE id ${IN}`);
  runOn(db, ids, `DELETE FROM acts WHERE gid IN (SELECT gid FROM memories WHERE id ${IN})`);
  const superseding = `SELECT DISTINCT superseded_by FROM memories WHERE superseded_by ${IN} AND +id NOT ${IN}`;
  for (const { id, observer, supersededBy } of memoriesById(db, selectIds(db, superseding, ids, ids))) {
    // Forgetting a correction undoes it. What later work outdated is no truer for that work being forgotten.
    if (observer === "manual" || supersededBy !== null) leaveSubject(db, id);
  }
  unindexingTogether(db, ids.length, () => runOn(db, ids, `DELETE FROM memories WHERE id ${IN}`));
}

/** What another session said too now belongs to the last one that said it. */
function moveToRemainingWork(db: Db, repeated: number[]): void {
  const said = `FROM evidence v JOIN events e ON e.id = v.event_id JOIN turns t ON t.id = e.turn_id
    JOIN sessions s ON s.id = t.session_id WHERE v.memory_id = memories.id`;
  runOn(
    db,
    repeated,
    `UPDATE memories SET (session_id, time) = (SELECT t.session_id, max(e.time) ${said}),
     fields = json_replace(fields, '$.saidIn', json((SELECT json_group_array(DISTINCT s.ref) ${said}))) WHERE id ${IN}`,
  );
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
    bury(db, (whole ? sessionKey(host, ref) : keysInProject(db, projectId, sessionKey(host, ref))[0]) ?? "", until);
    if (whole && (selection.before === undefined || emptied.get(id))) forgetMarks(host, ref);
  }
}

/** The places besides memories and events where a text can stand. */
function deleteTraces(db: Db, { selection, branches }: Plan, text: string): void {
  const turns = within(selection, "started_at");
  const summaries = `SELECT id, '' AS plain, summary AS json FROM turns WHERE summary NOT NULL AND ${turns}`;
  runOn(db, findHolding(db, summaries, text), `UPDATE turns SET summary = NULL WHERE id ${IN}`);
  for (const [table, content] of [
    ["snapshots", "text"],
    ["citations", "symbol"],
  ]) {
    const rows = `SELECT rowid AS id, path || char(10) || coalesce(${content}, '') AS plain, '' AS json FROM ${table}
      WHERE turn_id IN (SELECT id FROM turns WHERE ${turns})`;
    runOn(db, findHolding(db, rows, text), `DELETE FROM ${table} WHERE rowid ${IN}`);
  }
  const here = within({ projectId: selection.projectId });
  for (const [table, content] of [
    ["renames", "old || char(10) || new"],
    ["topics", "name || char(10) || options"],
    ["merges", "branch || char(10) || target"],
  ])
    db.query(`DELETE FROM ${table} WHERE instr(lower(${content}), lower(?)) AND ${here}`).run(text);
  if (branches.length === 0) return;
  runOn(db, branches, `UPDATE memories SET branch = NULL WHERE branch ${IN} AND ${within(selection)}`);
  runOn(db, branches, `UPDATE turns SET branch = NULL WHERE branch ${IN} AND ${turns}`);
}

/** A remote still has to be told whose memories went, so with one the project's row stays. */
function dropProject(db: Db, id: number): void {
  for (const table of ["renames", "injections", "topics", "merges"])
    db.query(`DELETE FROM ${table} WHERE project_id = ?`).run(id);
  db.query("DELETE FROM turns WHERE project_id = ? AND events = 0").run(id);
  db.query(
    `DELETE FROM sessions WHERE project_id = ? AND NOT EXISTS (SELECT 1 FROM turns WHERE session_id = sessions.id)
     AND NOT EXISTS (SELECT 1 FROM memories WHERE session_id = sessions.id)`,
  ).run(id);
  db.query(
    `DELETE FROM projects WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM remotes)
     AND NOT EXISTS (SELECT 1 FROM turns WHERE project_id = ?1) AND NOT EXISTS (SELECT 1 FROM memories WHERE project_id = ?1)`,
  ).run(id);
}

/** Carries out a plan in one transaction. The caller then purges the index and the WAL. */
export function forget(db: Db, plan: Plan, time: number = causalTime(db, Date.now())): void {
  const { selection, memories } = plan;
  write(db, () => {
    if (!plan.received && (selection.ids || selection.text)) buryFacts(db, memories, time);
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
  const sql = `SELECT group_concat(title || ' ' || text || ' ' || terms || ' ' || fields, ' ') AS words FROM memories WHERE id ${IN}`;
  const removed =
    plan.selection.ids && db.query<{ words: string }, [string]>(sql).get(JSON.stringify(plan.memories))?.words;
  forget(db, plan);
  if (isWholeProject(plan.selection)) (await import("../../code/symbol-cache.ts")).dropSymbolCache();
  purgeIndex(db, removed);
  if (!purgeWal(db)) {
    throw new MemError(
      "it is forgotten, but its bytes stay in mem.db-wal until the program that is reading the database closes it",
    );
  }
}

/** Forgetting: a memory goes with its source events, and an event with all that was made from it. */
import { digestOf } from "../core/text.ts";
import { type Db, IN, write } from "../store/database.ts";
import { unindexingTogether } from "../store/indexing.ts";
import { memoriesById } from "../store/memories.ts";
import { insertMemory } from "../store/save.ts";
import { leaveSubject } from "../store/supersede.ts";
import { bury, sessionKey } from "../store/tombstones.ts";

/** What to forget. The conditions that are given must all hold. */
export interface Selection {
  ids?: number[];
  sessionIds?: number[];
  projectId?: number;
  /** Matched as plain text, whatever its letter case. */
  text?: string;
  before?: number;
}

export interface Plan {
  memories: number[];
  events: number[];
  /** Sessions that go whole, so that what only their transcripts hold stays out too. */
  sessions: number[];
  /** Of `memories`, those chosen for what they say. The others are made again if another turn says the same. */
  named: number[];
  /** A project that goes whole, with its name and address. */
  projectId?: number;
}

function ids(db: Db, sql: string, ...lists: (number[] | string[])[]): number[] {
  return db
    .query(sql)
    .values(...lists.map((list) => JSON.stringify(list)))
    .map(([id]) => Number(id));
}

/** The rows that meet a selection, of `memories` or of `events`. */
function matching(db: Db, from: string, content: string, { sessionIds, projectId, text, before }: Selection): number[] {
  const conditions: [sql: string, value: string | number | undefined][] = [
    [`session_id ${IN}`, sessionIds && JSON.stringify(sessionIds)],
    ["project_id = ?", projectId],
    ["time < ?", before],
  ];
  const given = conditions.filter((condition): condition is [string, string | number] => condition[1] !== undefined);
  const sql = `SELECT x.id, ${text ? content : "''"} AS content FROM ${from} WHERE ${["1", ...given.map(([where]) => where)].join(" AND ")}`;
  // SQLite folds the case of ASCII letters only. A tool's arguments are stored as JSON, where quotes are escaped.
  const spellings = [text ?? "", JSON.stringify(text ?? "").slice(1, -1)].map((spelling) => spelling.toLowerCase());
  const found: number[] = [];
  for (const row of db
    .query<{ id: number; content: string }, (string | number)[]>(sql)
    .iterate(...given.map(([, value]) => value))) {
    const lower = row.content.toLowerCase();
    if (spellings.some((spelling) => lower.includes(spelling))) found.push(row.id);
  }
  return found;
}

/** Adds what was made from the events. A model reads whole turns, so any of its observations of them may repeat one. */
function cascade(db: Db, memories: number[], events: number[], named = memories): Plan {
  const turns = ids(db, `SELECT DISTINCT turn_id FROM events WHERE id ${IN}`, events);
  const made = ids(
    db,
    `SELECT memory_id FROM evidence WHERE event_id ${IN}
     UNION SELECT m.id FROM turns t JOIN memories m ON m.turn_id = t.id
       WHERE t.id ${IN} AND m.kind = 'observation' AND (m.observer != 'builtin' OR t.pruned)
     UNION SELECT m.id FROM turns t JOIN memories m INDEXED BY memories_summaries USING (session_id, project_id)
       WHERE t.id ${IN} AND m.kind = 'summary'`,
    events,
    turns,
    turns,
  );
  const sessions = ids(
    db,
    `SELECT session_id FROM turns WHERE session_id IN (SELECT session_id FROM turns WHERE id ${IN})
     GROUP BY session_id HAVING sum(events) = (SELECT count(*) FROM events e JOIN turns t ON t.id = e.turn_id
       WHERE t.session_id = turns.session_id AND +e.id ${IN})`,
    turns,
    events,
  );
  return {
    memories: [...new Set([...memories, ...made])].sort((a, b) => a - b),
    events: [...new Set(events)],
    sessions,
    named,
  };
}

const linesOf = (list: string): string =>
  `coalesce((SELECT group_concat(value, char(10)) FROM json_each(${list})), '')`;
const MEMORY_TEXT = ["title", "x.text", linesOf("facts"), linesOf("files")].join(" || char(10) || ");
const EVENT_TEXT = [
  "x.text",
  "coalesce(call ->> 'input', '')",
  "coalesce(call ->> 'purpose', '')",
  linesOf("call, '$.files'"),
].join(" || char(10) || ");

/** The agent's own words in the same turns, where they repeat a number or a name from one of the memories. */
function echoesOf(db: Db, memories: number[], sources: number[]): number[] {
  const telling = memoriesById(db, memories).flatMap(
    ({ kind, title, text, files }) =>
      (kind === "passage" ? text : title)
        .match(/[\p{L}\p{N}][\p{L}\p{N}_.-]*[\p{L}\p{N}]/gu)
        ?.filter((word) => word.length >= 4 && /\d/.test(word) && !files.some((file) => file.includes(word))) ?? [],
  );
  return ids(
    db,
    `SELECT id FROM events WHERE turn_id IN (SELECT turn_id FROM events WHERE id ${IN}) AND kind IN ('reply', 'report')
     AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(events.text, value))`,
    sources,
    telling,
  );
}

export function planForget(db: Db, selection: Selection): Plan {
  if (!selection.ids) {
    const { projectId, sessionIds, text, before } = selection;
    const memories = matching(db, "memories x", MEMORY_TEXT, selection);
    const events = matching(db, "whole_events x JOIN turns t ON t.id = x.turn_id", EVENT_TEXT, selection);
    const whole = [sessionIds, text, before].every((condition) => condition === undefined);
    return { ...cascade(db, memories, events, text ? memories : []), projectId: whole ? projectId : undefined };
  }
  const sources = ids(
    db,
    `SELECT event_id FROM evidence WHERE memory_id ${IN}
     UNION SELECT e.id FROM memories m JOIN turns t USING (session_id, project_id) JOIN events e ON e.turn_id = t.id
       WHERE m.id ${IN} AND m.kind = 'summary'`,
    selection.ids,
    selection.ids,
  );
  return cascade(db, selection.ids, [...sources, ...echoesOf(db, selection.ids, sources)]);
}

/** Untouched turns that hold a repeat which was merged into one of the plan's memories. */
function turnsWithRepeats(db: Db, { memories, named }: Plan, touched: number[]): number[] {
  return ids(
    db,
    `SELECT DISTINCT t.id FROM evidence v JOIN events e ON e.id = v.event_id JOIN turns t ON t.id = e.turn_id
     WHERE v.memory_id ${IN} AND +v.memory_id NOT ${IN} AND +t.id NOT ${IN} AND NOT t.pruned`,
    memories,
    named,
    touched,
  );
}

/** A remote still has to be told whose memories went, so with one the project's row stays. */
function dropProject(db: Db, id: number): void {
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

/** The built-in observer reads a turn together with the one before it, so both are distilled again without the events. */
function reopenTurns(db: Db, turns: number[]): void {
  const next = `SELECT (SELECT n.id FROM turns n WHERE n.session_id = t.session_id AND n.project_id = t.project_id AND n.events > 0
    AND (n.started_at, n.id) > (t.started_at, t.id) ORDER BY n.started_at, n.id LIMIT 1) FROM turns t WHERE t.id ${IN}`;
  const list = JSON.stringify(turns);
  db.query(
    `UPDATE turns SET events = (SELECT count(*) FROM events WHERE turn_id = turns.id), summary = NULL WHERE id ${IN}`,
  ).run(list);
  db.query(
    `UPDATE turns SET summary = NULL, error = NULL, pending = iif(events > 0 AND NOT pruned, 1, 0)
     WHERE id ${IN} OR (id IN (${next}) AND NOT pruned)`,
  ).run(list, list);
}

/** Carries out a plan in one transaction. The caller then distils, and calls `purgeWal`. */
export function forget(db: Db, plan: Plan, time: number = Date.now()): void {
  const [memories, events] = [JSON.stringify(plan.memories), JSON.stringify(plan.events)];
  write(db, () => {
    const turns = ids(db, `SELECT DISTINCT turn_id FROM events WHERE id ${IN}`, plan.events);
    const summaries = memoriesById(
      db,
      ids(db, `SELECT id FROM memories WHERE id ${IN} AND kind = 'summary'`, plan.memories),
    );
    const repeats = JSON.stringify(turnsWithRepeats(db, plan, turns));
    db.query(
      `INSERT OR IGNORE INTO tombstones SELECT gid, ? FROM memories
       WHERE id ${IN} AND (id ${IN} OR observer != 'builtin' OR coalesce(turn_id, 0) NOT ${IN})`,
    ).run(time, memories, JSON.stringify(plan.named), repeats);
    db.query(`UPDATE turns SET pending = max(pending, 1), distilled_to = 0 WHERE id ${IN}`).run(repeats);
    const superseding = `SELECT DISTINCT superseded_by FROM memories WHERE superseded_by ${IN} AND id NOT ${IN}`;
    for (const { id, role, supersededBy } of memoriesById(db, ids(db, superseding, plan.memories, plan.memories))) {
      // Forgetting a correction undoes it. What later work outdated is no truer for that work being forgotten.
      if (role === "note" || supersededBy !== null) leaveSubject(db, id);
    }
    db.query(`INSERT OR IGNORE INTO tombstones SELECT key, ? FROM events WHERE id ${IN}`).run(time, events);
    const sessions = db.query<{ host: string; ref: string }, [string]>(`SELECT host, ref FROM sessions WHERE id ${IN}`);
    for (const { host, ref } of sessions.all(JSON.stringify(plan.sessions))) bury(db, sessionKey(host, ref), time);
    unindexingTogether(db, plan.memories.length, () => db.query(`DELETE FROM memories WHERE id ${IN}`).run(memories));
    db.query(`DELETE FROM events WHERE id ${IN}`).run(events);
    reopenTurns(db, turns);
    // What is left of a session gets a new summary, under a new global id. Distilling fills it in.
    for (const { gid, sessionId, projectId, type, kind, provenance } of summaries) {
      const left = db
        .query("SELECT 1 FROM turns WHERE session_id = ? AND project_id = ? AND pending > 0")
        .get(sessionId, projectId);
      if (left)
        insertMemory(db, {
          gid: digestOf(gid),
          sessionId,
          projectId,
          type,
          kind,
          provenance,
          time: 0,
          observer: "builtin",
        });
    }
    if (plan.projectId) dropProject(db, plan.projectId);
  });
}

/** Applies tombstones that were made elsewhere, with the same cascade. */
export function forgetKeys(db: Db, tombstones: { key: string; time: number }[]): void {
  if (tombstones.length === 0) return;
  const keys = tombstones.map(({ key }) => key);
  write(db, () => {
    for (const { key, time } of tombstones) bury(db, key, time);
    // The other device buried each event that it meant to go, so a memory's sources are not added here.
    const plan = cascade(
      db,
      ids(db, `SELECT id FROM memories WHERE gid ${IN}`, keys),
      ids(db, `SELECT id FROM events WHERE key ${IN}`, keys),
    );
    forget(
      db,
      { ...plan, sessions: [] },
      tombstones.reduce((latest, { time }) => Math.max(latest, time), 0),
    );
  });
}

/** Deleted text is zeroed in the database, but earlier copies of its pages stay in the WAL until this has run. */
export function purgeWal(db: Db): boolean {
  return db.query<{ busy: number }, []>("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy === 0;
}

/** Works out what `mem forget` would delete. Nothing here writes. */
import type { Memory } from "../../core/memory.ts";
import { hasActs } from "../../store/acts.ts";
import { type Db, IN_LIST, selectColumn, selectRows } from "../../store/database.ts";
import { findQuotes, matchOwnWords } from "../../store/erase.ts";
import { memoriesById } from "../../store/memories.ts";

/** What to forget. The conditions that are given must all hold. */
export interface Selection {
  ids?: number[];
  sessionIds?: number[];
  projectId?: number;
  /** Matched as plain text, whatever its letter case and however its accents are encoded. */
  text?: string;
  before?: number;
}

export interface Plan {
  selection: Selection;
  memories: number[];
  events: number[];
  /** Memories that were selected, but stay because another session stated them too. */
  repeated: number[];
  /** The sessions that lose their work in a project, or all of it up to a time. */
  sessions: { id: number; projectId: number }[];
  /** Branch names that contain the text. The name is erased, and the branch's memories stay. */
  branches: string[];
}

/** The selection as a condition on a table with `session_id` and `project_id`. */
export function inScope({ sessionIds, projectId, before }: Selection, time = "time"): string {
  const conditions = [
    sessionIds && `session_id IN (${sessionIds})`,
    projectId !== undefined && `project_id = ${projectId}`,
    before !== undefined && `${time} < ${before}`,
  ];
  return conditions.filter(Boolean).join(" AND ") || "TRUE";
}

const toComparable = (text: string): string => text.normalize().toLowerCase();

/** Runs `sql` and returns the first column, `id`, of each row that contains the text in another column. */
export function findRowsContaining<Id = number>(db: Db, sql: string, text: string): Id[] {
  // The arguments of some tools are stored as JSON text, where quotes are escaped.
  const spellings = [...new Set([text, JSON.stringify(text).slice(1, -1)])].map(toComparable);
  const found: Id[] = [];
  for (const row of db.query<{ id: Id }, []>(sql).iterate()) {
    const held = toComparable(Object.values(row).slice(1).join("\n"));
    if (spellings.some((spelling) => held.includes(spelling))) found.push(row.id);
  }
  return found;
}

/** SQL for a column that joins the string values of some JSON, leaving out its keys and numbers. */
export function selectStrings(json: string): string {
  return `(SELECT group_concat(atom, char(10)) FROM json_tree(${json}) WHERE type = 'text') AS strings`;
}

function planMatch(db: Db, selection: Selection, text: string): Pick<Plan, "memories" | "events" | "branches"> {
  const selected = inScope(selection);
  const inEvents = `SELECT e.id, text, call ->> 'input', call ->> 'purpose', call ->> 'folder', ${selectStrings("call, '$.files'")}
    FROM turns t JOIN whole_events e ON e.turn_id = t.id WHERE ${selected}`;
  const inMemories = `SELECT id, title, text, reason, substr(subject, instr(subject, ':') + 1),
    ${selectStrings("'[' || facts || ',' || files || ',' || fields || ',' || history || ']'")} FROM memories WHERE ${selected}`;
  const inBranches = `SELECT branch AS id, branch FROM turns WHERE ${inScope(selection, "started_at")}
    UNION SELECT branch, branch FROM memories WHERE ${selected}`;
  const events = findRowsContaining(db, inEvents, text);
  const memories = [...findRowsContaining(db, inMemories, text), ...findPassages(db, events)];
  return { events, memories, branches: findRowsContaining<string>(db, inBranches, text) };
}

/** The passages that are slices of these events and of no other. */
export function findPassages(db: Db, events: number[]): number[] {
  const sql = `SELECT id FROM memories m WHERE id IN (SELECT memory_id FROM evidence WHERE event_id ${IN_LIST}) AND +kind = 'passage'
    AND NOT EXISTS (SELECT 1 FROM evidence WHERE memory_id = m.id AND +event_id NOT ${IN_LIST})`;
  return selectColumn(db, sql, events, events);
}

/** The events of a session, project or period and the memories made from them, except facts also stated elsewhere. */
function planSpan(db: Db, selection: Selection): Pick<Plan, "memories" | "events" | "repeated" | "sessions"> {
  const selected = inScope(selection);
  const events = selectColumn(db, `SELECT e.id FROM turns t JOIN events e ON e.turn_id = t.id WHERE ${selected}`);
  const worked = `SELECT session_id AS id, project_id AS projectId FROM turns
    WHERE events > 0 AND ${inScope(selection, "started_at")}`;
  const madeSql = `SELECT id FROM memories WHERE ${selected} UNION SELECT memory_id FROM evidence WHERE event_id ${IN_LIST}
    UNION SELECT m.id FROM (${worked}) w CROSS JOIN memories m INDEXED BY memories_summaries
      ON m.session_id = w.id AND m.project_id = w.projectId AND m.kind = 'summary'`;
  const repeatedSql = `SELECT id FROM memories m WHERE id ${IN_LIST} AND (observer = 'builtin' OR role = 'rule')
    AND history = '[]' AND role IS NOT 'outcome' AND NOT (${isWholeProject(selection)} AND ${selected})
    AND EXISTS (SELECT 1 FROM evidence WHERE memory_id = m.id AND +event_id NOT ${IN_LIST})`;
  const made = selectColumn(db, madeSql, events);
  const repeated = selectColumn(db, repeatedSql, made, events);
  const copied = `SELECT session_id, project_id FROM memories WHERE session_id NOT NULL AND ${selected}`;
  const sessions = selectRows<Plan["sessions"][number]>(db, `${worked} UNION ${copied}`);
  return { events, repeated, sessions, memories: [...new Set(made).difference(new Set(repeated))] };
}

/** Adds duplicates: if two devices each stored one fact, sync retired one copy, which must be forgotten too. */
function planIds(db: Db, ids: number[]): Pick<Plan, "memories"> {
  const merged = `SELECT memories.id FROM memories kept CROSS JOIN memories ON memories.superseded_by = kept.id
    WHERE kept.id ${IN_LIST} AND +memories.fingerprint = kept.fingerprint AND memories.device != kept.device`;
  return { memories: [...ids, ...selectColumn(db, merged, ids).filter((id) => !hasActs(db, id))] };
}

export function isWholeProject({ ids, sessionIds, text, before }: Selection): boolean {
  return [ids, sessionIds, text, before].every((condition) => condition === undefined);
}

const NOTHING = { events: [], repeated: [], sessions: [], branches: [] };

export function planForget(db: Db, selection: Selection): Plan {
  const { ids, text } = selection;
  const named = ids && planIds(db, ids);
  const found = named ?? (text ? planMatch(db, selection, text) : planSpan(db, selection));
  return { ...NOTHING, ...found, selection, memories: [...new Set(found.memories)].sort((a, b) => a - b) };
}

export function selectEvidence(db: Db, id: number): number[] {
  return selectColumn(db, "SELECT event_id FROM evidence WHERE memory_id = ?", id);
}

/** Other memories of the same sessions that quote one forgotten by id. They were not named, so they keep their text. */
export function findQuoting(db: Db, { selection, memories: ids }: Plan): Memory[] {
  const quoting = memoriesById(db, selection.ids ? ids : []).flatMap((memory) => {
    const words = memory.kind !== "summary" && matchOwnWords(memory);
    return words ? findQuotes(db, words, memory, selectEvidence(db, memory.id)) : [];
  });
  return memoriesById(db, [...new Set(quoting.map(({ id }) => id)).difference(new Set(ids))]);
}

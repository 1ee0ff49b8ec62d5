/** What a forgetting would take. Nothing here writes. */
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
  /** What was selected, but stays because another session said it too. */
  repeated: number[];
  /** The sessions that lose their work in a project, or all of it up to a time. */
  sessions: { id: number; projectId: number }[];
  /** Branches whose name holds the text. They lose the name, and their memories stay. */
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

export function filterHolding(texts: string[], wanted: string): string[] {
  return texts.filter((text) => comparable(text).includes(comparable(wanted)));
}

const comparable = (text: string): string => text.normalize().toLowerCase();

function listStrings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(listStrings) : [];
}

/** The rows that hold the text. The query gives an id, plain text, and JSON of which only the strings count. */
export function findHolding(db: Db, sql: string, text: string): number[] {
  const [wanted, escaped] = [comparable(text), comparable(JSON.stringify(text).slice(1, -1))];
  const holds = (said: string): boolean => comparable(said).includes(wanted);
  const found: number[] = [];
  for (const { id, plain, json } of db.query<{ id: number; plain: string; json: string }, []>(sql).iterate()) {
    // The arguments of some tools are JSON text, where quotes are escaped.
    const inJson = comparable(json).includes(escaped) && listStrings(JSON.parse(json)).some(holds);
    if (inJson || holds(plain) || (escaped !== wanted && comparable(plain).includes(escaped))) found.push(id);
  }
  return found;
}

export const joinColumns = (...columns: string[]): string =>
  columns.map((column) => `coalesce(${column}, '')`).join(" || char(10) || ");

function planMatch(db: Db, selection: Selection, text: string): Pick<Plan, "memories" | "events" | "branches"> {
  const selected = inScope(selection);
  const inEvents = `SELECT e.id, ${joinColumns("text", "call ->> 'input'", "call ->> 'purpose'", "call ->> 'folder'")} AS plain,
    coalesce(call -> 'files', '[]') AS json FROM turns t JOIN whole_events e ON e.turn_id = t.id WHERE ${selected}`;
  const inMemories = `SELECT id, ${joinColumns("title", "text", "reason", "substr(subject, instr(subject, ':') + 1)")} AS plain,
    '[' || facts || ',' || files || ',' || fields || ',' || history || ']' AS json FROM memories WHERE ${selected}`;
  const names = `SELECT branch FROM turns WHERE branch NOT NULL AND ${inScope(selection, "started_at")}
    UNION SELECT branch FROM memories WHERE branch NOT NULL AND ${selected}`;
  const events = findHolding(db, inEvents, text);
  const branches = filterHolding(selectColumn<string>(db, names), text);
  return { events, memories: [...findHolding(db, inMemories, text), ...findPassages(db, events)], branches };
}

/** The passages that are slices of these events and of no other. */
export function findPassages(db: Db, events: number[]): number[] {
  const sql = `SELECT id FROM memories m WHERE id IN (SELECT memory_id FROM evidence WHERE event_id ${IN_LIST}) AND +kind = 'passage'
    AND NOT EXISTS (SELECT 1 FROM evidence WHERE memory_id = m.id AND +event_id NOT ${IN_LIST})`;
  return selectColumn(db, sql, events, events);
}

/** The events of a session, project or period, and all that was made from them, but for facts that other work repeated. */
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

/** When two devices each made a memory of one fact, sync retires one as a duplicate. It is forgotten with the other. */
function planIds(db: Db, ids: number[]): Pick<Plan, "memories"> {
  const merged = `SELECT memories.id FROM memories kept CROSS JOIN memories ON memories.superseded_by = kept.id
    WHERE kept.id ${IN_LIST} AND +memories.fingerprint = kept.fingerprint AND memories.device != kept.device`;
  return { memories: [...ids, ...selectColumn(db, merged, ids).filter((id) => !hasActs(db, id))] };
}

export function isWholeProject({ ids, sessionIds, text, before }: Selection): boolean {
  return [ids, sessionIds, text, before].every((condition) => condition === undefined);
}

const NOTHING = { memories: [], events: [], repeated: [], sessions: [], branches: [] };

export function planForget(db: Db, selection: Selection): Plan {
  const { ids, text } = selection;
  const found = ids ? planIds(db, ids) : text ? planMatch(db, selection, text) : planSpan(db, selection);
  return { ...NOTHING, ...found, selection, memories: [...new Set(found.memories)].sort((a, b) => a - b) };
}

export function selectEvidence(db: Db, id: number): number[] {
  return selectColumn(db, "SELECT event_id FROM evidence WHERE memory_id = ?", id);
}

/** Other memories of the same sessions that quote what is forgotten by id. They were not named, so they keep their text. */
export function findQuoting(db: Db, { selection, memories: ids }: Plan): Memory[] {
  const quoting = memoriesById(db, selection.ids ? ids : []).flatMap((memory) => {
    const words = memory.kind !== "summary" && matchOwnWords(memory);
    return words ? findQuotes(db, words, memory, selectEvidence(db, memory.id)) : [];
  });
  return memoriesById(db, [...new Set(quoting.map(({ id }) => id)).difference(new Set(ids))]);
}

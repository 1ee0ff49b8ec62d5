/** The stored notes that a request shows for review. Their size is bounded however old the project is. */
import type { Memory } from "../../core/memory.ts";
import { byteLength } from "../../core/text.ts";
import { listRules } from "../../recall/rules.ts";
import { findByWords } from "../../recall/search/rank.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import { mayRevise } from "../../store/revise.ts";
import { takeWithin } from "./digest.ts";
import { formatNote, type Note } from "./request.ts";

/** The least weight of a note in the model's last ranking. No other observer gives as much. */
export const RANKED_WEIGHT = 0.7;
const LISTED = 40;
const PROPOSALS = 4;
const RELATED = 4;
/** Most matches of a search are passages. */
const RELATED_CANDIDATES = 300;
const RELATED_QUERY_CHARS = 300;

const CURRENT = "m.kind = 'observation' AND m.superseded_at IS NULL";
/** `git log` has the commits and outcomes. */
const REVIEWED = `${CURRENT} AND m.role NOT IN ('commit', 'outcome') AND m.author IS NULL AND m.observer != 'claude-mem'`;
/** A note that was made of turns that no model may see is not shown to one either. */
const PERMITTED = `coalesce(
  (SELECT max(e.turn_id IN (SELECT turn_id FROM refinements)) FROM evidence v JOIN events e ON e.id = v.event_id
   WHERE v.memory_id = m.id),
  m.turn_id IS NULL OR m.turn_id IN (SELECT turn_id FROM refinements))`;

export interface NotesWanted {
  projectId: number;
  sessionId: number;
  /** The times of the log's first and last events. Later notes are left out, so that the past does not overrule them. */
  since: number;
  until: number;
  /** What the user asked in the log. */
  asked: string;
  maxBytes: number;
}

/** `unshown` are the ids of the log's own notes that did not fit. */
export function chooseNotes(db: Db, settings: Settings, wanted: NotesWanted): { notes: Note[]; unshown: number[] } {
  const { projectId, sessionId, since, until, asked, maxBytes } = wanted;
  const select = (sql: string, ...values: (string | number)[]): number[] =>
    db
      .query<{ id: number }, (string | number)[]>(`SELECT m.id FROM ${sql}`)
      .all(...values)
      .map(({ id }) => id);
  const load = (ids: number[], limit = LISTED): Memory[] => {
    const sql = `json_each(?) CROSS JOIN memories m ON m.id = value WHERE m.time <= ? AND ${REVIEWED} AND ${PERMITTED} LIMIT ?`;
    return memoriesById(db, select(sql, JSON.stringify(ids), until, limit));
  };
  const selectBy = (index: string, rest: string): number[] =>
    select(`memories m INDEXED BY ${index} WHERE project_id = ? AND time <= ? AND ${rest}`, projectId, until);
  const rules = listRules(db, settings, projectId);
  const ofSession = `session_id = ${sessionId} AND time >= ${since} AND ${REVIEWED} ORDER BY weight DESC, time DESC`;
  const own = selectBy("memories_by_session", ofSession);
  const toIds = (memories: Memory[]): number[] => memories.map(({ id }) => id);
  const ranked = `${CURRENT} AND weight >= ${RANKED_WEIGHT} ORDER BY weight DESC, time DESC LIMIT ${LISTED}`;
  const todos = `role = 'todo' AND ${CURRENT} ORDER BY time DESC LIMIT ${LISTED}`;
  const recent = `kind != 'passage' AND ${CURRENT} AND weight >= 0.3 ORDER BY time DESC LIMIT ${4 * LISTED}`;
  const related = findByWords(db, asked.slice(0, RELATED_QUERY_CHARS), projectId, RELATED_CANDIDATES);
  const toNote = (memory: Memory): Note => ({ ...memory, locked: !mayRevise(db, memory.id) });
  const measure = (note: Note): number => byteLength(formatNote(note)) + 5;
  // In order of need, each with the share of the room that it may take.
  const groups: [Memory[], number][] = [
    [load(selectBy("memories_ranked", ranked)), 0.75],
    [load(toIds(rules.active)), 0.4],
    [load(own), 0.15],
    [load(selectBy("memories_by_role", todos)), 0.12],
    [load(toIds(rules.proposed), PROPOSALS), 0.08],
    [load(related, RELATED), 0.1],
    [load(selectBy("memories_current", recent)).filter(({ id }) => !own.includes(id)), 0.3],
  ];
  let notes: Note[] = [];
  for (const [group, share] of groups) {
    const fresh = group.filter(({ id }) => !notes.some((note) => note.id === id)).map(toNote);
    const fitting = fresh.filter((note) => measure(note) <= share * maxBytes);
    notes = takeWithin([...notes, ...takeWithin(fitting, measure, share * maxBytes)], measure, maxBytes);
  }
  return { notes, unshown: own.filter((id) => !notes.some((note) => note.id === id)) };
}

/** The stored notes that a request shows for review. Their size is bounded. */
import type { Memory } from "../../core/memory.ts";
import { byteLength } from "../../core/text.ts";
import { keyWords } from "../../recall/rule-words.ts";
import { listRules } from "../../recall/rules.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import { mayRevise } from "../../store/revise.ts";
import { takeWithin } from "./digest.ts";
import type { Batch } from "./refining/batch.ts";
import { formatNote, type Note } from "./request.ts";

/** The least weight of a note in the model's last ranking. The built-in observer gives less. */
export const RANKED_WEIGHT = 0.7;
const BRIEFED_WEIGHT = 0.3;
const LISTED = 40;
/** Of this many recent notes, those are shown whose words are nearly all in the log, since it may have outdated them. */
const RECENT = 300;
const RELATED_SHARE = 0.7;

/** `git log` has the commits and outcomes. */
const REVIEWED = `kind = 'observation' AND superseded_at IS NULL AND role NOT IN ('commit', 'outcome')
  AND author IS NULL AND observer != 'claude-mem'`;
/** No model is shown a note that quotes forgotten words, or that was made of turns that it may not see. */
const PERMITTED = `fields ->> 'quotesForgotten' IS NULL AND coalesce(
  (SELECT max(e.turn_id IN (SELECT turn_id FROM refinements)) FROM evidence v JOIN events e ON e.id = v.event_id
   WHERE v.memory_id = m.id),
  m.turn_id IS NULL OR m.turn_id IN (SELECT turn_id FROM refinements))`;

type Row = Pick<Memory, "id" | "title" | "weight">;
type Chosen = Pick<Batch, "notes" | "own">;

/**
 * `since` is the time of the log's first event. Notes later than its last are left out, so that the past does not overrule
 * them. `own` are the ids of all the notes that the built-in observer made of this log, shown or not.
 */
export function chooseNotes(db: Db, settings: Settings, log: Batch, since: number, maxBytes: number): Chosen {
  const select = (index: string, rest: string, ...values: number[]): Row[] => {
    const sql = `SELECT id, title, weight FROM memories INDEXED BY ${index}
      WHERE project_id = ? AND time <= ? AND ${REVIEWED} AND ${rest}`;
    return db.query<Row, number[]>(sql).all(log.projectId, log.until, ...values);
  };
  const rules = listRules(db, settings, log.projectId);
  const ofLog = "session_id = ? AND time >= ? ORDER BY weight DESC";
  const own = select("memories_by_session", ofLog, log.sessionId, since);
  const recent = select("memories_current", `kind != 'passage' ORDER BY time DESC LIMIT ${RECENT}`).filter(
    (row) => !own.some(({ id }) => id === row.id),
  );
  const logged = new Set(keyWords(log.entries.map(({ text }) => text).join("\n")));
  const isRelated = (words: string[]): boolean =>
    words.filter((word) => logged.has(word)).length >= RELATED_SHARE * words.length;
  // In order of need, each with the share of the room that it may take.
  const groups: [Row[], number][] = [
    [select("memories_ranked", `weight >= ${RANKED_WEIGHT} ORDER BY weight DESC, time DESC LIMIT ${LISTED}`), 0.75],
    [rules.active, 0.4],
    [own.filter(({ weight }) => weight >= BRIEFED_WEIGHT), 0.2],
    [recent.filter(({ weight }) => weight >= BRIEFED_WEIGHT), 0.4],
    [rules.proposed, 0.1],
    [select("memories_by_role", `role = 'todo' ORDER BY time DESC LIMIT ${LISTED}`), 0.12],
    [recent.filter(({ title }) => isRelated(keyWords(title))), 0.12],
  ];
  const permitted = db.query(`SELECT 1 FROM memories m WHERE id = ? AND time <= ? AND ${REVIEWED} AND ${PERMITTED}`);
  const measure = (note: Note): number => byteLength(formatNote(note)) + 5;
  let notes: Note[] = [];
  for (const [rows, share] of groups) {
    const fresh = rows.map(({ id }) => id).filter((id) => !notes.some((note) => note.id === id));
    const ids = fresh.slice(0, LISTED).filter((id) => permitted.get(id, log.until));
    const group = memoriesById(db, ids)
      .map((memory) => ({ ...memory, locked: !mayRevise(db, memory.id) }))
      .filter((note) => measure(note) <= share * maxBytes);
    notes = takeWithin([...notes, ...takeWithin(group, measure, share * maxBytes)], measure, maxBytes);
  }
  return { notes, own: own.map(({ id }) => id) };
}

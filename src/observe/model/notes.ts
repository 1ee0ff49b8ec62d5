/** The stored notes that a request shows for review. Their size, and the work of choosing them, is bounded. */
import { BRIEFED_WEIGHT, type Memory, RANKED_WEIGHT } from "../../core/memory.ts";
import { takeWithin } from "../../core/text.ts";
import { keyWords } from "../../recall/key-words.ts";
import { listRules } from "../../recall/rules.ts";
import { hasRow, selectRows } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import { mayRevise } from "../../store/supersede.ts";
import type { Batch } from "./batch.ts";
import type { Observer } from "./providers/observers.ts";
import { formatNote, type Note } from "./request.ts";

const PER_GROUP = 40;
const TOP_RANKED = `AND weight >= ${RANKED_WEIGHT} ORDER BY weight DESC, time DESC LIMIT ${PER_GROUP}`;
const MOST_RECENT = "ORDER BY time DESC LIMIT 300";
/** A recent note is shown when this share of its words is in the log, since the log may have outdated it. */
const RELATED_SHARE = 0.7;

/** The facts that a model reviews: not commits and outcomes, which `git log` has. `memories_reviewed` indexes these. */
const IS_REVIEWABLE = `kind = 'observation' AND superseded_at IS NULL AND role NOT IN ('commit', 'outcome')
  AND author IS NULL AND observer != 'claude-mem'`;
const EVIDENCE = "SELECT 1 FROM evidence v CROSS JOIN events e ON e.id = v.event_id WHERE v.memory_id = m.id";
const QUEUED = "IN (SELECT turn_id FROM refinements)";
/** No model is shown a note that quotes forgotten words, or that was made only of turns that it may not see. */
const MAY_BE_SENT = `fields ->> 'quotesForgotten' IS NULL
  AND iif(EXISTS (${EVIDENCE}), EXISTS (${EVIDENCE} AND +e.turn_id ${QUEUED}), m.turn_id IS NULL OR m.turn_id ${QUEUED})`;

type Row = Pick<Memory, "id" | "title" | "weight">;
type Chosen = Pick<Batch, "notes" | "own">;

/** Notes that are later than the batch are left out, so that it cannot undo them. */
export function chooseNotes({ db, settings }: Observer, batch: Batch, maxBytes: number): Chosen {
  const [{ projectId, sessionId }, { since, until, entries }] = [batch.last.turn, batch];
  const select = (index: string, rest: string, ...values: number[]): Row[] => {
    const sql = `SELECT id, title, weight FROM memories INDEXED BY ${index}
      WHERE project_id = ? AND time <= ? AND ${IS_REVIEWABLE} ${rest}`;
    return selectRows(db, sql, projectId, until, ...values);
  };
  const rules = listRules(db, settings, projectId);
  const own = select("memories_by_session", "AND session_id = ? AND time >= ? ORDER BY weight DESC", sessionId, since);
  const ownIds = own.map(({ id }) => id);
  const recent = select("memories_reviewed", MOST_RECENT).filter(({ id }) => !ownIds.includes(id));
  const logged = new Set(keyWords(entries.map(({ text }) => text).join("\n")));
  const isRelated = (words: string[]): boolean =>
    words.filter((word) => logged.has(word)).length >= RELATED_SHARE * words.length;
  // In order of need, each with the share of the room that it may take.
  const groups: [Row[], number][] = [
    [select("memories_ranked", TOP_RANKED), 0.75],
    [rules.active, 0.4],
    [own.filter(({ weight }) => weight >= BRIEFED_WEIGHT), 0.2],
    [recent.filter(({ weight }) => weight >= BRIEFED_WEIGHT), 0.4],
    [rules.proposed, 0.1],
    [select("memories_open_todos", `AND role = 'todo' ORDER BY time DESC LIMIT ${PER_GROUP}`), 0.12],
    [recent.filter(({ title }) => isRelated(keyWords(title))), 0.12],
  ];
  const permitted = `SELECT 1 FROM memories m WHERE id = ? AND time <= ? AND ${IS_REVIEWABLE} AND ${MAY_BE_SENT}`;
  const measure = (note: Note): number => Buffer.byteLength(formatNote(note)) + 5;
  let notes: Note[] = [];
  for (const [rows, share] of groups) {
    const unlisted = rows.map(({ id }) => id).filter((id) => !notes.some((note) => note.id === id));
    const ids = unlisted.slice(0, PER_GROUP).filter((id) => hasRow(db, permitted, id, until));
    const group = memoriesById(db, ids)
      .map((memory) => ({ ...memory, locked: !mayRevise(db, memory.id) }))
      .filter((note) => measure(note) <= share * maxBytes);
    notes = takeWithin([...notes, ...takeWithin(group, measure, share * maxBytes)], measure, maxBytes);
  }
  return { notes, own: ownIds };
}

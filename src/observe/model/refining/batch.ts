/** From waiting turns to requests. A batch is the next turns of one session in one project, as many as fit the window. */
import { MemError } from "../../../core/errors.ts";
import type { Memory } from "../../../core/memory.ts";
import { byteLength, clip, grouped } from "../../../core/text.ts";
import { dayOf } from "../../../core/time.ts";
import { isExcluded } from "../../../privacy/exclusion.ts";
import { projectById } from "../../../projects/projects.ts";
import { matchTerms } from "../../../recall/search/match.ts";
import { byScore, take } from "../../../recall/search/rank.ts";
import { termsOf } from "../../../recall/search/terms.ts";
import type { Settings } from "../../../settings/all.ts";
import type { Db } from "../../../store/database.ts";
import { summaryOf } from "../../../store/summaries.ts";
import { eventsOf, type StoredEvent } from "../../../store/turns.ts";
import { contentWords } from "../../builtin/words.ts";
import { continuation, digest, type Entry, withinBytes } from "../digest.ts";
import type { Mode } from "../modes.ts";
import type { Question } from "../providers/provider.ts";
import { earlierNotesAmong, forgottenCount, isWhollyAsked, notesOfTurns, type WaitingTurn } from "../refinements.ts";
import { fixedBytes, noteLine, requestOf } from "../request.ts";

/** Low enough for code, paths and CJK text, which all take more tokens than English. */
export const BYTES_PER_TOKEN = 3;
const MAX_REPLY_TOKENS = 8192;
/** A model that is given more passes over more. */
const MAX_ROOM_BYTES = 44_000;
const MIN_ROOM_BYTES = 1500;
/** Of the room, for the summary so far and for the stored notes. The digest has the rest. */
const SUMMARY_SHARE = 0.06;
const NOTES_SHARE = 0.12;
const SUMMARY_PART_CHARS = 300;
/** Most matches are passages, or of the batch itself. */
const RELATED_CANDIDATES = 2000;
const RELATED_NOTES = 6;
const RELATED_WORDS = 24;

/** A turn that has failed this often is sent by itself, so that it cannot fail the others. */
export const ALONE_AFTER_FAILURES = 2;

/** Turns that may share a request, oldest first. */
export interface Lane {
  turns: WaitingTurn[];
  /** What the model made of the lane's last batch, and `forgottenCount` at the time. */
  carried?: { summary: string; forgotten: number };
}

export interface Part {
  turn: WaitingTurn;
  events: StoredEvent[];
  entries: Entry[];
  /** The highest event id that it covers. It is short of `distilledTo` when the turn goes on in the next batch. */
  to: number;
}

export interface Batch {
  parts: Part[];
  sessionId: number;
  projectId: number;
  /** More waits than fitted. */
  full: boolean;
  notes: Memory[];
  /** Undefined when the events have nothing to tell. */
  question?: Question;
  /** `forgottenCount` before anything was read. */
  forgotten: number;
}

/** Turns that have failed come last, and then history. A project that has since been excluded has no lane. */
export function lanesOf(db: Db, settings: Settings, turns: WaitingTurn[]): Lane[] {
  const allowed = new Set(
    [...new Set(turns.map(({ projectId }) => projectId))].filter((id) => {
      const project = projectById(db, id);
      return project && !isExcluded(project, settings);
    }),
  );
  const sorted = turns
    .filter(({ projectId }) => allowed.has(projectId))
    .sort((a, b) => a.failures - b.failures || a.imported - b.imported);
  const lanes = Map.groupBy(sorted, (turn) => `${turn.sessionId} ${turn.projectId} ${turn.failures}`);
  return [...lanes.values()].map((own) => ({ turns: own.sort((a, b) => a.startedAt - b.startedAt) }));
}

/** The leading items whose lines fit in `maxBytes`. */
function leading<Item>(items: Item[], lineOf: (item: Item) => string, maxBytes: number): Item[] {
  let bytes = 0;
  return items.filter((item) => {
    bytes += byteLength(lineOf(item)) + 1;
    return bytes <= maxBytes;
  });
}

function partOf(db: Db, turn: WaitingTurn, roomBytes: number): Part & { text: string } {
  const all = eventsOf(db, turn.id);
  const unseen = all.filter(({ id }) => id > turn.refinedTo && id <= turn.distilledTo);
  const prompt = all.find(({ kind }) => kind === "prompt");
  const opening = turn.refinedTo > 0 ? withinBytes(continuation(prompt), roomBytes / 4) : "";
  const left = roomBytes - byteLength(opening) - 2;
  const entries = digest(unseen, left - 1);
  // A turn is split in the order of arrival, so that one id says how far it has been seen.
  const fitting = leading(
    entries.toSorted((a, b) => a.event.id - b.event.id),
    ({ text }) => text,
    left,
  );
  const to = fitting.length < entries.length ? (fitting.at(-1)?.event.id ?? 0) : turn.distilledTo;
  const kept = entries.filter(({ event }) => event.id <= to);
  const lines = kept.map(({ text }) => text).filter(Boolean);
  return { turn, events: all, entries: kept, to, text: lines.length > 0 ? [opening, ...lines].join("\n").trim() : "" };
}

/** The batch's own built-in observations, so that the model's can take their place, and a few earlier ones. */
function notesFor(db: Db, projectId: number, parts: Part[], maxBytes: number): Memory[] {
  const times = parts.flatMap(({ entries }) => entries.map(({ event }) => event.time));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const own = notesOfTurns(
    db,
    parts.map(({ turn }) => turn.id),
  ).filter(({ time }) => time >= first && time <= last);
  const said = parts.flatMap(({ entries }) =>
    entries.filter(({ event }) => !event.call).map(({ event }) => event.text),
  );
  const counts = Map.groupBy(contentWords([...own.map(({ title }) => title), ...said].join(" ")), (word) => word);
  const words = [...counts].sort(([a, x], [b, y]) => y.length * b.length - x.length * a.length).map(([word]) => word);
  const matches = matchTerms(db, termsOf(words.slice(0, RELATED_WORDS).join(" ")), { projectId });
  const best = take(
    byScore(matches.ids, (id) => matches.own[id] ?? 0),
    RELATED_CANDIDATES,
  );
  const related = earlierNotesAmong(db, best, first, RELATED_NOTES);
  const notes = leading([...leading(related, noteLine, maxBytes / 3), ...own], noteLine, maxBytes);
  return notes.sort((a, b) => a.time - b.time || a.id - b.id);
}

function summarySoFar(db: Db, lane: Lane, { sessionId, projectId, forgotten }: Batch, maxBytes: number): string {
  const stored = isWhollyAsked(db, sessionId, projectId) ? summaryOf(db, sessionId, projectId)?.text : "";
  const lines = (lane.carried?.forgotten === forgotten ? lane.carried.summary : (stored ?? "")).split("\n");
  const partChars = Math.min(SUMMARY_PART_CHARS, Math.max(80, maxBytes / lines.length));
  return leading(
    lines.map((line) => clip(line, partChars)),
    (line) => line,
    maxBytes,
  ).join("\n");
}

/** The next batch of a lane that is not empty. It reads only. */
export function nextBatch(db: Db, lane: Lane, mode: Mode, windowTokens: number): Batch {
  const forgotten = forgottenCount(db);
  const replyTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(windowTokens / 4));
  const room = Math.min(MAX_ROOM_BYTES, (windowTokens - replyTokens) * BYTES_PER_TOKEN - fixedBytes(mode));
  if (room < MIN_ROOM_BYTES)
    throw new MemError(`a window of ${grouped(windowTokens)} tokens has no room for a digest. Raise modelWindow`);
  const { sessionId, projectId, failures, startedAt } = lane.turns[0] as WaitingTurn;
  const digestBytes = Math.max(MIN_ROOM_BYTES / 2, (room * (1 - SUMMARY_SHARE - NOTES_SHARE)) / (failures > 0 ? 2 : 1));
  const batch: Batch = { parts: [], sessionId, projectId, full: false, notes: [], forgotten };
  let text = "";
  for (const turn of lane.turns) {
    const part = partOf(db, turn, digestBytes);
    const longer = `${text}\n\n${part.text}`.trim();
    const whole = part.to === turn.distilledTo;
    batch.full = !whole || byteLength(longer) > digestBytes;
    if (text && (batch.full || failures >= ALONE_AFTER_FAILURES)) break;
    batch.parts.push(part);
    text = longer;
    if (!whole) break;
  }
  if (!text) return batch;
  const notes = notesFor(db, projectId, batch.parts, room * NOTES_SHARE);
  const request = requestOf(mode, {
    project: `${projectById(db, projectId)?.name}, ${dayOf(startedAt)}`,
    summary: summarySoFar(db, lane, batch, room * SUMMARY_SHARE),
    notes,
    digest: text,
  });
  return { ...batch, notes, question: { ...request, replyTokens } };
}

/** Moves a lane past these leading parts of its batch. */
export function advance(lane: Lane, parts: Part[]): void {
  const rest = parts.flatMap(({ turn, to }) => (to < turn.distilledTo ? [{ ...turn, refinedTo: to }] : []));
  lane.turns.splice(0, parts.length, ...rest);
}

/** The requests that these lanes would take if every one succeeded. It reads only, and uses the lanes up. */
export function* questionsOf(db: Db, lanes: Lane[], mode: Mode, windowTokens: number): Generator<Question> {
  for (const lane of lanes) {
    while (lane.turns.length > 0) {
      const { question, parts } = nextBatch(db, lane, mode, windowTokens);
      if (question) yield question;
      advance(lane, parts);
    }
  }
}

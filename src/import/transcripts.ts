/** Transcript import: streamed, and repeatable because every event has a key. */
import { statSync } from "node:fs";
import { type Gate, openGate } from "../capture/admit.ts";
import {
  append,
  type Entry,
  importStamp,
  isCopiedTurn,
  isMadeTurnRef,
  madeTurnRef,
  opensTurn,
  rollBackTurns,
  setImportStamp,
  turnsOpenedBy,
} from "../capture/journal.ts";
import { marksForReading } from "../capture/relearn.ts";
import type { Draft } from "../core/event.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import { readDrafts } from "../hosts/transcripts/read.ts";
import type { Marks } from "../privacy/marks.ts";
import type { Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { hooksAreActive, inBulk } from "../store/bulk.ts";
import { type Db, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import { sessionKey } from "../store/tombstones.ts";
import { latestTurn } from "../store/turns.ts";
import { measureFile } from "./history.ts";

/** Raise it when a parser learns to read more, so that files are read again. */
const PARSER_VERSION = 2;
const EVENTS_PER_TRANSACTION = 500;
const EVENTS_BESIDE_HOOKS = 50;
const TOO_OLD = "too old";

export interface Tally {
  added: number;
  /** What was not added, by reason. */
  skipped: Map<string, number>;
}

export interface Importer {
  db: Db;
  gate: Gate;
  /** From `--project`. */
  project?: Project;
  /** Of a database, the sessions that began before this time are left out. */
  since?: number;
  tally: Tally;
  progress(): void;
}

/** What the reading of one session in one file has seen so far. */
interface Reading {
  marks: Marks;
  /** Why the whole session is left out, if it is. */
  skipped?: string;
  /** How often each prompt has come. */
  prompts: Map<number | bigint, number>;
  turn: string;
  /** The turns so far that the user has not taken back, oldest first. */
  turns: string[];
  /** The id that the transcript gives that turn. */
  named?: string;
  copied: boolean;
  /** Whether the store had the session before this reading. */
  existed: boolean;
}

export function importer(db: Db, settings: Settings, project?: Project): Importer {
  return { db, gate: openGate(settings), project, tally: { added: 0, skipped: new Map() }, progress() {} };
}

export function skip({ skipped }: Tally, reason: string, count = 1): void {
  skipped.set(reason, (skipped.get(reason) ?? 0) + count);
}

/** A turn that hooks captured without an id is known by which occurrence of its prompt it is. */
function findTurn(db: Db, draft: Draft, reading: Reading): string {
  const earlier = reading.prompts.get(Bun.hash(draft.text)) ?? 0;
  reading.prompts.set(Bun.hash(draft.text), earlier + 1);
  const session = findSession(db, draft.host, draft.session);
  // Turns from hooks come first there. Without any, a loop that repeats one prompt need not list its earlier turns.
  const hooked = session && latestTurn(db, session.id)?.imported === 0;
  const captured = hooked && turnsOpenedBy(db, session.id, draft.text).filter((turn) => !turn.imported)[earlier];
  if (captured && (!draft.turn || isMadeTurnRef(captured.ref))) return captured.ref;
  return draft.turn ?? madeTurnRef(draft.text, earlier);
}

/** A session without ids is taken from its hooks, or else from the kind of file in which it was first met. */
function isTakenElsewhere(db: Db, { host, session }: Draft, kind: string): boolean {
  if (findSession(db, host, session)?.hookedAt) return true;
  const key = `source of ${sessionKey(host, session)}`;
  const first = importStamp(db, key);
  if (first === undefined) write(db, () => setImportStamp(db, key, kind));
  return (first ?? kind) !== kind;
}

function startReading({ db, gate, since = 0 }: Importer, first: Draft, format: TranscriptFormat): Reading {
  // A session's own file teaches the private words in the order that its hooks met them, so that the keys agree.
  const marks = marksForReading(db, gate, first.host, first.session, !first.agent);
  const existed = findSession(db, first.host, first.session) !== undefined;
  const reading: Reading = { existed, marks, prompts: new Map(), turn: "", turns: [], copied: false };
  const kind = /\.(?:vsc)?db$/.test(first.transcript ?? "") ? "database" : "file";
  if (marks.off) reading.skipped = "mem was off in that session";
  else if (kind === "database" && first.time < since) reading.skipped = TOO_OLD;
  else if (format.lacksIds && isTakenElsewhere(db, first, kind)) reading.skipped = "already stored";
  return reading;
}

function admit({ db, gate }: Importer, raw: Draft, reading: Reading): Entry | string {
  if (reading.skipped) return reading.skipped;
  const entry = gate(raw, reading.marks);
  if (typeof entry === "string") return entry;
  if (opensTurn(entry.draft)) {
    const turn = findTurn(db, entry.draft, reading);
    // A prompt that was queued while the agent worked continues its turn.
    if (turn !== reading.turn) {
      reading.copied = isCopiedTurn(db, entry.draft);
      reading.turns.push(turn);
    }
    reading.turn = turn;
    reading.named = entry.draft.turn;
  }
  if (reading.copied) return "already stored";
  // Today's branch says nothing about the day of the transcript.
  const place = raw.branch ? entry.place : { ...entry.place, branch: undefined };
  const { turn = reading.named } = entry.draft;
  return { place, draft: { ...entry.draft, turn: turn === reading.named ? reading.turn || undefined : turn } };
}

function store({ db, project, tally, progress }: Importer, entries: Entry[]): void {
  write(db, () => {
    for (const entry of entries.splice(0)) {
      const { outcome } = append(db, entry, { via: "import", project });
      if (outcome === "added") tally.added += 1;
      else if (outcome !== "noted") skip(tally, outcome === "known" ? "already stored" : outcome);
    }
  });
  progress();
}

/**
 * How much of a file an older version imported, perhaps before it was compressed. That version may have scrubbed a
 * message differently, and so have stored or forgotten it under another key.
 */
function bytesReadByOlderVersion(db: Db, path: string): number {
  const stamps = [path, path.replace(/\.(?:gz|zst)$/, "")].map((name) => importStamp(db, name) ?? "");
  return Math.max(...stamps.map((stamp) => Number(/ earlier (\d+)$/.exec(stamp)?.[1] ?? /^\d+/.exec(stamp)?.[0] ?? 0)));
}

/** Adds what is new in one transcript. Returns false when the file is unchanged since it was last imported whole. */
export function importTranscript(run: Importer, path: string, format: TranscriptFormat): boolean {
  const { bytes, time } = measureFile(path);
  const readBefore = bytesReadByOlderVersion(run.db, path);
  const stamp = `v${PARSER_VERSION} ${bytes} ${time} ${statSync(path).ctimeMs} earlier ${readBefore}`;
  if (importStamp(run.db, path) === stamp) return false;
  using _tuned = inBulk(run.db);
  const readings = new Map<string, Reading>();
  const entries: Entry[] = [];
  const batchEvents = (): number => (hooksAreActive(run.db) ? EVENTS_BESIDE_HOOKS : EVENTS_PER_TRANSACTION);
  let room = batchEvents();
  let whole = true;
  for (const { draft, end } of readDrafts(path, format.parser(path), {
    onSkip: (reason) => skip(run.tally, reason),
  })) {
    const reading = readings.get(draft.session) ?? startReading(run, draft, format);
    readings.set(draft.session, reading);
    if (draft.undoneTurns) {
      store(run, entries);
      const undone = reading.turns.splice(-draft.undoneTurns);
      write(run.db, () => rollBackTurns(run.db, draft, undone));
      continue;
    }
    let entry = admit(run, draft, reading);
    const keyedOnText = draft.text && !(draft.call && draft.ref) && !draft.relayed;
    if (end <= readBefore && keyedOnText && reading.existed && typeof entry !== "string") entry = "already stored";
    if (typeof entry === "string") skip(run.tally, entry);
    else if (entries.push(entry) >= room) {
      store(run, entries);
      room = batchEvents();
    }
    // The user may lift the exclusion and import again.
    whole &&= entry !== "excluded" && entry !== TOO_OLD;
  }
  store(run, entries);
  if (whole) setImportStamp(run.db, path, stamp);
  return true;
}

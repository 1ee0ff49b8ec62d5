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
import type { Draft } from "../core/event.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import { readDrafts } from "../hosts/transcripts/read.ts";
import { lastingSecrecy, type Secrecy } from "../privacy/secrecy.ts";
import type { Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { hooksAreActive, inBulk } from "../store/bulk.ts";
import { type Db, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import { latestTurn } from "../store/turns.ts";

const EVENTS_PER_TRANSACTION = 500;
const EVENTS_BESIDE_HOOKS = 50;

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
  tally: Tally;
  progress(): void;
}

/** What the reading of one session in one file has seen so far. */
interface Reading {
  secrecy: Secrecy;
  /** How often each prompt has come. */
  prompts: Map<number | bigint, number>;
  turn: string;
  /** The turns so far that the user has not taken back, oldest first. */
  turns: string[];
  /** The id that the transcript gives that turn. */
  named?: string;
  copied: boolean;
}

export function importer(db: Db, settings: Settings, project?: Project): Importer {
  return { db, gate: openGate(settings), project, tally: { added: 0, skipped: new Map() }, progress() {} };
}

export function skip({ skipped }: Tally, reason: string, count = 1): void {
  skipped.set(reason, (skipped.get(reason) ?? 0) + count);
}

/** A turn that hooks captured without an id is known by which occurrence of its prompt it is. */
function turnOf(db: Db, draft: Draft, reading: Reading): string {
  const earlier = reading.prompts.get(Bun.hash(draft.text)) ?? 0;
  reading.prompts.set(Bun.hash(draft.text), earlier + 1);
  const session = findSession(db, draft.host, draft.session);
  // Turns from hooks come first there. Without any, a loop that repeats one prompt need not list its earlier turns.
  const hooked = session && latestTurn(db, session.id)?.imported === 0;
  const captured = hooked && turnsOpenedBy(db, session.id, draft.text).filter((turn) => !turn.imported)[earlier];
  if (captured && (!draft.turn || isMadeTurnRef(captured.ref))) return captured.ref;
  return draft.turn ?? madeTurnRef(draft.text, earlier);
}

function admit({ db, gate }: Importer, raw: Draft, reading: Reading): Entry | string {
  if (reading.secrecy.off) return "mem was off in that session";
  const entry = gate(raw, reading.secrecy);
  if (typeof entry === "string") return entry;
  if (opensTurn(entry.draft)) {
    const turn = turnOf(db, entry.draft, reading);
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

/** Adds what is new in one transcript. Returns false when the file is unchanged since it was last imported whole. */
export function importTranscript(run: Importer, path: string, format: TranscriptFormat): boolean {
  const { size, mtimeMs, ctimeMs } = statSync(path);
  const stamp = `${size} ${mtimeMs} ${ctimeMs}`;
  if (importStamp(run.db, path) === stamp) return false;
  using _tuned = inBulk(run.db);
  const readings = new Map<string, Reading>();
  const entries: Entry[] = [];
  const batchEvents = (): number => (hooksAreActive(run.db) ? EVENTS_BESIDE_HOOKS : EVENTS_PER_TRANSACTION);
  let room = batchEvents();
  let whole = true;
  for (const { draft } of readDrafts(path, format.parser(path), {
    onBadLine: () => skip(run.tally, "malformed line"),
  })) {
    let reading = readings.get(draft.session);
    if (!reading) {
      const { words, ...marks } = lastingSecrecy(draft.host, draft.session);
      // A session's own file teaches the words in the order that its hooks met them, so that the keys agree.
      reading = {
        secrecy: draft.agent ? { ...marks, words } : marks,
        prompts: new Map(),
        turn: "",
        turns: [],
        copied: false,
      };
      readings.set(draft.session, reading);
    }
    if (draft.undoneTurns) {
      store(run, entries);
      const undone = reading.turns.splice(-draft.undoneTurns);
      write(run.db, () => rollBackTurns(run.db, draft, undone));
      continue;
    }
    const entry = admit(run, draft, reading);
    if (typeof entry === "string") skip(run.tally, entry);
    else if (entries.push(entry) >= room) {
      store(run, entries);
      room = batchEvents();
    }
    // The user may lift the exclusion and import again.
    whole &&= entry !== "excluded";
  }
  store(run, entries);
  if (whole) setImportStamp(run.db, path, stamp);
  return true;
}

/** Transcript import: streamed, and repeatable because every event has a key. */
import { type Gate, openGate } from "../capture/admit.ts";
import {
  append,
  type Entry,
  isCopiedTurn,
  isMadeTurnRef,
  makeTurnRef,
  opensTurn,
  readImportStamp,
  rollBackTurns,
  setImportStamp,
  turnsOpenedBy,
} from "../capture/journal.ts";
import type { Draft } from "../core/event.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import type { Project } from "../projects/projects.ts";
import type { Settings } from "../settings/all.ts";
import { hooksAreActive, tuneForBulk } from "../store/bulk.ts";
import { type Db, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import { sessionKey } from "../store/tombstones.ts";
import { latestTurn } from "../store/turns.ts";
import { type Ahead, bytesReadByOlderVersion, makeStamp, readEntries } from "./reader.ts";
import { count, type Tally } from "./tally.ts";

const EVENTS_PER_TRANSACTION = 500;
const EVENTS_BESIDE_HOOKS = 50;

export interface Importer {
  db: Db;
  gate: Gate;
  /** From `--project`. */
  project?: Project;
  /** `skipped` counts what was not added, by reason. */
  tally: { added: number; skipped: Tally };
  progress(): void;
}

/** What the reading of one session in one file has seen so far. */
interface Reading {
  /** Whether the whole session is taken from its hooks or another file. */
  elsewhere?: boolean;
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

/** A turn that hooks captured without an id is known by which occurrence of its prompt it is. */
function findTurn(db: Db, draft: Draft, reading: Reading): string {
  const earlier = reading.prompts.get(Bun.hash(draft.text)) ?? 0;
  reading.prompts.set(Bun.hash(draft.text), earlier + 1);
  const session = findSession(db, draft.host, draft.session);
  // Turns from hooks come first there. Without any, a loop that repeats one prompt need not list its earlier turns.
  const hooked = session && latestTurn(db, session.id)?.imported === 0;
  const captured = hooked && turnsOpenedBy(db, session.id, draft.text).filter((turn) => !turn.imported)[earlier];
  if (captured && (!draft.turn || isMadeTurnRef(captured.ref))) return captured.ref;
  return draft.turn ?? makeTurnRef(draft.text, earlier);
}

/** A session without ids is taken from its hooks, or else from the kind of file in which it was first met. */
function isTakenElsewhere(db: Db, { host, session, transcript = "" }: Draft): boolean {
  const kind = /\.(?:vsc)?db$/.test(transcript) ? "database" : "file";
  if (findSession(db, host, session)?.hookedAt) return true;
  const key = `source of ${sessionKey(host, session)}`;
  const first = readImportStamp(db, key);
  if (first === undefined) write(db, () => setImportStamp(db, key, kind));
  return (first ?? kind) !== kind;
}

function startReading(db: Db, first: Draft, format: TranscriptFormat): Reading {
  const existed = findSession(db, first.host, first.session) !== undefined;
  const elsewhere = format.lacksIds && isTakenElsewhere(db, first);
  return { existed, elsewhere, prompts: new Map(), turn: "", turns: [], copied: false };
}

/** The entry with its turn, or undefined when it is stored already. */
function placeInTurn(db: Db, entry: Entry, reading: Reading): Entry | undefined {
  if (reading.elsewhere) return undefined;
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
  if (reading.copied) return undefined;
  const { turn = reading.named } = entry.draft;
  return { ...entry, draft: { ...entry.draft, turn: turn === reading.named ? reading.turn || undefined : turn } };
}

function store({ db, project, tally, progress }: Importer, entries: Entry[]): void {
  write(db, () => {
    for (const entry of entries.splice(0)) {
      const { outcome } = append(db, entry, { via: "import", project });
      if (outcome === "added") tally.added += 1;
      else if (outcome !== "noted") count(tally.skipped, outcome === "known" ? "already stored" : outcome);
    }
  });
  progress();
}

/**
 * Adds what is new in one transcript. Returns false when the file is unchanged since it was last imported whole.
 * `ahead` is what another process has read of it.
 */
export function importTranscript(run: Importer, path: string, format: TranscriptFormat, ahead?: Ahead): boolean {
  const { db, gate, tally } = run;
  const [stamp, readBefore] = [ahead?.stamp ?? makeStamp(db, path), bytesReadByOlderVersion(db, path)];
  if (readImportStamp(db, path) === stamp) return false;
  using _tuned = tuneForBulk(db);
  const readings = new Map<string, Reading>();
  const entries: Entry[] = [];
  const batchEvents = (): number => (hooksAreActive(db) ? EVENTS_BESIDE_HOOKS : EVENTS_PER_TRANSACTION);
  let room = batchEvents();
  let whole = true;
  for (const read of ahead?.reads ?? readEntries(db, gate, path, format)) {
    if (typeof read === "string") {
      count(tally.skipped, read);
      // The user may lift the exclusion and import again.
      whole &&= read !== "excluded";
      continue;
    }
    const { draft, end } = read;
    const reading = readings.getOrInsertComputed(draft.session, () => startReading(db, draft, format));
    if (draft.undoneTurns) {
      store(run, entries);
      const undone = reading.turns.splice(-draft.undoneTurns);
      write(db, () => rollBackTurns(db, draft, undone));
      continue;
    }
    const entry = placeInTurn(db, read, reading);
    const keyedOnText = draft.text && !(draft.call && draft.ref) && !draft.relayed;
    if (!entry || (end <= readBefore && keyedOnText && reading.existed)) count(tally.skipped, "already stored");
    else if (entries.push(entry) >= room) {
      store(run, entries);
      room = batchEvents();
    }
  }
  store(run, entries);
  if (whole) setImportStamp(db, path, stamp);
  return true;
}

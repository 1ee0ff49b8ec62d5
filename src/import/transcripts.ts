/** Transcript import: streamed, and repeatable because every event has a key. */
import { type Gate, openGate } from "../capture/admit.ts";
import * as journal from "../capture/journal.ts";
import type { Draft } from "../core/event.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import type { Settings } from "../settings/all.ts";
import { hooksAreActive, tuneForBulk } from "../store/bulk.ts";
import { type Db, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import { sessionKey } from "../store/tombstones.ts";
import { latestTurn } from "../store/turns.ts";
import { addToTally, type Destination, groupBySize, type Tally } from "./destination.ts";
import { type Ahead, bytesReadByOlderVersion, makeStamp, type ReadResult, readEntries } from "./reader.ts";

const EVENTS_PER_TRANSACTION = 500;
const EVENTS_WHILE_HOOKS_RUN = 50;

export interface Importer extends Destination {
  gate: Gate;
  /** How many events were `added`, and how many were skipped for each reason. */
  tally: Tally;
}

/** The state of one session's import from one file. */
interface SessionImport {
  /** Whether the store had the session before this file was read. */
  existed: boolean;
  /** True if the session is skipped here, because it is taken from its hooks or from another file. */
  elsewhere?: boolean;
  /** How many times each prompt has occurred, by its hash. */
  prompts: Map<number | bigint, number>;
  /** The turns so far that the user has not undone, oldest first. */
  turns: string[];
  /** The current turn: its id in the journal and in the transcript, and whether a fork copied it. */
  current?: { ref: string; named?: string; copied: boolean };
}

export function importer(db: Db, settings: Settings): Importer {
  return { db, settings, gate: openGate(settings), tally: new Map() };
}

/** The id of the turn that a prompt opens. A hook's turn with no id is matched by prompt text and occurrence. */
function findTurn(db: Db, draft: Draft, reading: SessionImport): string {
  const earlier = reading.prompts.get(Bun.hash(draft.text)) ?? 0;
  reading.prompts.set(Bun.hash(draft.text), earlier + 1);
  const session = findSession(db, draft.host, draft.session);
  // `latestTurn` prefers turns from hooks. If there are none, the lookup is skipped: it is slow for a repeated prompt.
  const hooked = session && latestTurn(db, session.id)?.imported === 0;
  const captured =
    hooked && journal.turnsOpenedBy(db, session.id, draft.text).filter((turn) => !turn.imported)[earlier];
  if (captured && (!draft.turn || journal.isGeneratedTurnRef(captured.ref))) return captured.ref;
  return draft.turn ?? journal.makeTurnRef(draft.text, earlier);
}

/** A session whose events lack ids has one source: its hooks, or else the kind of file in which it was first seen. */
function hasOtherSource(db: Db, { host, session, transcript = "" }: Draft): boolean {
  const kind = /\.(?:vsc)?db$/.test(transcript) ? "database" : "file";
  if (findSession(db, host, session)?.hookedAt) return true;
  const key = `source of ${sessionKey(host, session)}`;
  const first = journal.readImportStamp(db, key);
  if (first === undefined) journal.setImportStamp(db, key, kind);
  return (first ?? kind) !== kind;
}

function startSessionImport(db: Db, first: Draft, format: TranscriptFormat): SessionImport {
  const existed = findSession(db, first.host, first.session) !== undefined;
  return { existed, elsewhere: format.lacksIds && hasOtherSource(db, first), prompts: new Map(), turns: [] };
}

/** The entry with its turn, or undefined when it is stored already. */
function placeInTurn(db: Db, { draft, ...entry }: journal.Entry, reading: SessionImport): journal.Entry | undefined {
  if (reading.elsewhere) return undefined;
  if (journal.opensTurn(draft)) {
    const ref = findTurn(db, draft, reading);
    // A prompt that was queued while the agent worked continues its turn.
    const continued = ref === reading.current?.ref ? reading.current : undefined;
    if (!continued) reading.turns.push(ref);
    reading.current = { ref, named: draft.turn, copied: continued?.copied ?? journal.isCopiedTurn(db, draft) };
  }
  const { ref, named, copied } = reading.current ?? {};
  const isCurrent = draft.turn === undefined || draft.turn === named;
  return copied ? undefined : { ...entry, draft: { ...draft, turn: isCurrent ? ref || undefined : draft.turn } };
}

/**
 * Adds what is new in one transcript. Returns false when the file is unchanged since it was last imported whole.
 * `ahead` is what another process has read of it.
 */
export function importTranscript(run: Importer, path: string, format: TranscriptFormat, ahead?: Ahead): boolean {
  const { db, gate, tally, project } = run;
  const [stamp, readBefore] = [ahead?.stamp ?? makeStamp(db, path), bytesReadByOlderVersion(db, path)];
  if (journal.readImportStamp(db, path) === stamp) return false;
  using _tuned = tuneForBulk(db);
  const readings = new Map<string, SessionImport>();
  let hasExcluded = false;
  function take(read: ReadResult): void {
    hasExcluded ||= read === "excluded";
    if (typeof read === "string") return void addToTally(tally, read);
    const { draft, end } = read;
    const reading = readings.getOrInsertComputed(draft.session, () => startSessionImport(db, draft, format));
    if (draft.undoneTurns) return void journal.rollBackTurns(db, draft, reading.turns.splice(-draft.undoneTurns));
    const entry = placeInTurn(db, read, reading);
    // An older version may have stored this text under another key.
    const keyedOnText = draft.text && !(draft.call && draft.ref) && !draft.relayed;
    if (!entry || (end <= readBefore && keyedOnText && reading.existed))
      return void addToTally(tally, "already stored");
    const { outcome } = journal.append(db, entry, { via: "import", project });
    if (outcome !== "noted") addToTally(tally, outcome === "known" ? "already stored" : outcome);
  }
  const chooseBatchSize = (): number => (hooksAreActive(db) ? EVENTS_WHILE_HOOKS_RUN : EVENTS_PER_TRANSACTION);
  for (const batch of groupBySize(ahead?.reads ?? readEntries(db, gate, path, format), chooseBatchSize, () => 1)) {
    write(db, () => batch.forEach(take));
    run.progress?.(tally.get("added") ?? 0);
  }
  // A file with excluded events is not marked as imported, since the user may lift the exclusion and import again.
  if (!hasExcluded) journal.setImportStamp(db, path, stamp);
  return true;
}

/** Makes citations: finds the symbols that each edit of a turn touched, and fingerprints them as the turn left them. */
import { type Fingerprint, hashText } from "../code/probe.ts";
import { readChangeTime, tryReadSource } from "../code/source.ts";
import type { Event } from "../core/event.ts";
import { log } from "../log/log.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import { type Db, isStoreFailure, run, selectRow, write } from "../store/database.ts";
import type { TurnRow } from "../store/turns.ts";
import type { Snapshot } from "./citations.ts";

/** An edit of more symbols than this cites its whole file. */
const MAX_SYMBOLS = 100;
const SWAPS_FILES = /\bgit\b[^|;&\n]*\b(checkout|switch|stash|reset|restore|revert|rebase|merge|pull)\b/;

const SNAPSHOT = "SELECT file_hash AS fileHash, text FROM snapshots WHERE turn_id = ? AND path = ?";
/** It selects from `events`, so that an event that was forgotten meanwhile gets no citation. */
const INSERT_CITATION = `INSERT INTO citations (turn_id, event_id, path, file_hash, symbol, digest, shape, name, body)
  SELECT turn_id, id, ?, ?, ?, ?, ?, ?, ? FROM events WHERE id = ?`;

type NewCitation = Fingerprint & { eventId: number; fileHash: string };

/** The time up to which a change to a file is the turn's own work, such as a formatter's run after its last edit. */
function findLastOwnChange(events: Event[], editTime: number): number {
  const commands = events.filter(({ call, time }) => call?.action === "run" && time >= editTime);
  const swap = commands.findIndex(({ call }) => SWAPS_FILES.test(call?.input ?? ""));
  return (swap < 0 ? commands.at(-1) : commands[swap - 1])?.time ?? editTime;
}

/** A file as the turn left it: from the disk if nothing changed it after `lastOwnChange`, or else from its snapshot. */
function readAtTurnEnd(root: string, path: string, lastOwnChange: number, snapshot?: Snapshot): Snapshot | undefined {
  const raw = tryReadSource(root, path)?.text;
  if (raw === undefined) return snapshot;
  const fileHash = hashText(raw);
  if (fileHash === snapshot?.fileHash ? snapshot.text !== null : readChangeTime(root, path) > lastOwnChange)
    return snapshot;
  // Removing a private span joins text that is apart in the file, so probes made from the result would never match.
  return { fileHash, text: hasPrivateSpan(raw) ? null : scrub(raw) };
}

async function citeEdits(path: string, { fileHash, text }: Snapshot, edits: Event[]): Promise<NewCitation[]> {
  if (text === null) return [];
  const { fingerprintFile, fingerprintSymbols } = await import("../code/fingerprint.ts");
  const { makeEditFinder } = await import("../code/edited.ts");
  const findEdited = makeEditFinder(path, text, (await fingerprintSymbols(path, text)).symbols);
  const file = fingerprintFile(text);
  return edits.flatMap(({ id, call }) => {
    const prints = findEdited(call?.input ?? "").map(({ print }) => print);
    const cited = prints.length > 0 && prints.length <= MAX_SYMBOLS ? prints : [file];
    return cited.map((print) => ({ ...print, eventId: id, fileHash }));
  });
}

/** Call it outside any transaction, before the turn is marked done. A second call replaces the turn's citations. */
export async function citeTurn(db: Db, turn: TurnRow, events: Event[]): Promise<void> {
  const edits = events.filter(({ call }) => call?.action === "edit" && !call.failed);
  if (!turn.root || edits.length === 0) return;
  const cited = new Map<string, NewCitation[]>();
  for (const path of new Set(edits.flatMap(({ call }) => call?.files ?? []))) {
    const fileEdits = edits.filter(({ call }) => call?.files.includes(path));
    try {
      const lastOwnChange = findLastOwnChange(events, fileEdits.at(-1)?.time ?? 0);
      const file = readAtTurnEnd(turn.root, path, lastOwnChange, selectRow(db, SNAPSHOT, turn.id, path));
      if (file) cited.set(path, await citeEdits(path, file, fileEdits));
    } catch (error) {
      // The turn is still distilled. Without citations, its memories only lack a freshness label.
      if (isStoreFailure(error)) throw error;
      log("warn", "citations", error);
    }
  }
  write(db, () => {
    for (const [path, citations] of cited) {
      run(db, "DELETE FROM citations WHERE turn_id = ? AND path = ?", turn.id, path);
      for (const { fileHash, symbol, digest, shape, name, body, eventId } of citations)
        run(db, INSERT_CITATION, path, fileHash, symbol, digest, shape, name, body, eventId);
    }
    // Snapshots that a hook took after these events were read stay for the next call.
    const lastRead = Math.max(...events.map(({ id }) => id));
    run(db, "DELETE FROM snapshots WHERE turn_id = ? AND event_id <= ?", turn.id, lastRead);
  });
}

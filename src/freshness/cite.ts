/** Citations: which symbols each edit of a turn touched, fingerprinted as the turn left them. */
import { existsSync } from "node:fs";
import { type Fingerprint, hashText } from "../code/probe.ts";
import { changedAt, tryReadSource } from "../code/source.ts";
import type { Event } from "../core/event.ts";
import { locate } from "../core/place.ts";
import { DAY_MS } from "../core/time.ts";
import { log } from "../log/log.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import { type Db, isStoreFailure, write } from "../store/database.ts";
import type { Pass } from "../store/pass.ts";
import { readEvents, type TurnRow, turnById } from "../store/turns.ts";
import { activeRoots, type NewCitation, replaceCitations } from "./citations.ts";
import { dropSnapshots, listUncitedTurns, readSnapshot, type Snapshot } from "./snapshots.ts";

/** An edit of more symbols than this is about its whole file. */
const MAX_SYMBOLS = 100;
const SWAPS_FILES = /\bgit\b[^|;&\n]*\b(checkout|switch|stash|reset|restore|revert|rebase|merge|pull)\b/;

type Version = Pick<Snapshot, "fileHash" | "text">;

/** Until when a change to a file is still the turn's own work, such as a formatter's or a `sed`'s after the edit. */
function findLastOwnChange(events: Event[], edit: Event): number {
  const commands = events.filter(({ call, time }) => call?.action === "run" && time >= edit.time);
  const swap = commands.findIndex(({ call }) => SWAPS_FILES.test(call?.input ?? ""));
  return (commands.slice(0, swap < 0 ? undefined : swap).at(-1) ?? edit).time;
}

/** The file itself when it is known to be as the turn left it, which also covers a spooled edit; else the snapshot. */
function readAsLeft(root: string, path: string, settled: number, snapshot?: Version): Version | undefined {
  const raw = tryReadSource(root, path)?.text;
  if (raw === undefined) return snapshot;
  const fileHash = hashText(raw);
  if (fileHash === snapshot?.fileHash ? snapshot.text !== null : changedAt(root, path) > settled) return snapshot;
  // Taking out a private span joins text that is apart in the file, where no probe would find it.
  return { fileHash, text: hasPrivateSpan(raw) ? null : scrub(raw) };
}

async function citeEdits(path: string, { fileHash, text }: Version, edits: Event[]): Promise<NewCitation[]> {
  if (text === null) return [];
  const { fingerprintFile, fingerprintSymbols } = await import("../code/fingerprint.ts");
  const { makeEditFinder } = await import("../code/edited.ts");
  const edited = makeEditFinder(path, text, (await fingerprintSymbols(path, text)).symbols);
  const file = fingerprintFile(text);
  return edits.flatMap(({ id, call }) => {
    const prints = edited(call?.input ?? "").map(({ print }) => print);
    const cited: Fingerprint[] = prints.length > 0 && prints.length <= MAX_SYMBOLS ? prints : [file];
    return cited.map((print) => ({ ...print, eventId: id, fileHash }));
  });
}

/** Called outside any transaction, before the turn is distilled and marked done. It may be called again for the turn. */
export async function citeTurn(db: Db, turn: TurnRow, events: Event[]): Promise<void> {
  const edits = events.filter(({ call }) => call?.action === "edit" && !call.failed);
  if (!turn.root || edits.length === 0) return;
  const cited = new Map<string, NewCitation[]>();
  for (const path of new Set(edits.flatMap(({ call }) => call?.files ?? []))) {
    const own = edits.filter(({ call }) => call?.files.includes(path));
    try {
      const settled = Math.max(...own.slice(-1).map((edit) => findLastOwnChange(events, edit)));
      const version = readAsLeft(turn.root, path, settled, readSnapshot(db, turn.id, path));
      if (version) cited.set(path, await citeEdits(path, version, own));
    } catch (error) {
      // A turn with no citations claims nothing, which is better than a turn with no memories.
      if (isStoreFailure(error)) throw error;
      log("warn", "citations", error);
    }
  }
  write(db, () => {
    for (const [path, citations] of cited) replaceCitations(db, turn.id, path, citations);
    dropSnapshots(db, turn.id, Math.max(...events.map(({ id }) => id)));
  });
}

/** Called once per drain, after distilling, so that hooks find their answers ready. */
export const recheck: Pass = async ({ db, foreground }) => {
  for (const turn of listUncitedTurns(db).flatMap((id) => turnById(db, id) ?? []))
    await citeTurn(db, turn, readEvents(db, turn.id));
  const roots = new Set([...(foreground ? [locate(process.cwd()).root] : []), ...activeRoots(db, Date.now() - DAY_MS)]);
  const { refreshProject } = await import("./refresh.ts");
  for (const root of roots) if (existsSync(root)) await refreshProject(db, locate(root));
};

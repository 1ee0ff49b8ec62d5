/** Parses and scrubs a transcript. This half of an import writes nothing, so a second process can run it ahead. */
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { type Gate, openGate } from "../capture/admit.ts";
import { type Entry, readImportStamp } from "../capture/journal.ts";
import { marksForReading } from "../capture/relearn.ts";
import { selfCommand } from "../capture/wake.ts";
import { statIfExists } from "../core/files.ts";
import { locate } from "../core/place.ts";
import type { TranscriptFormat } from "../hosts/host.ts";
import { detectFormat, readDrafts } from "../hosts/transcripts/read.ts";
import type { Marks } from "../privacy/marks.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, openDatabase } from "../store/database.ts";
import { measureFile } from "./history.ts";

/** Raise this when a parser starts to extract more, so that imported files are read again. */
const PARSER_VERSION = 2;
/** The second process sends back a whole file at once, so larger files are streamed by the main process. */
const MAX_SHARED_BYTES = 16 << 20;
const FILES_AHEAD = 8;
/** The main process also stores the events, so its share of the reading is only one file in this many. */
const MAIN_READS_EVERY = 4;

/** An admitted event with the offset just past its row, or why something was left out. */
export type ReadResult = (Entry & { end: number }) | string;

/** What the second process sends back: the file's stamp from before it was read, and its events. */
export type Ahead = { stamp: string; reads: ReadResult[] };

/**
 * How much of a file an older version imported, perhaps before it was compressed. That version may have scrubbed a
 * message differently, and so have stored or forgotten it under another key.
 */
export function bytesReadByOlderVersion(db: Db, path: string): number {
  const stamps = [path, path.replace(/\.(?:gz|zst)$/, "")].map((name) => readImportStamp(db, name) ?? "");
  return Math.max(...stamps.map((stamp) => Number(/ earlier (\d+)$/.exec(stamp)?.[1] ?? /^\d+/.exec(stamp)?.[0] ?? 0)));
}

/** A text that changes when the file does, so that an unchanged file need not be read again. */
export function makeStamp(db: Db, path: string): string {
  const { bytes, time } = measureFile(path);
  return `v${PARSER_VERSION} ${bytes} ${time} ${statSync(path).ctimeMs} earlier ${bytesReadByOlderVersion(db, path)}`;
}

export function* readEntries(db: Db, gate: Gate, path: string, format: TranscriptFormat): Generator<ReadResult> {
  const sessions = new Map<string, Marks>();
  const skipped: string[] = [];
  for (const { draft, end } of readDrafts(path, format.parser(path), { onSkip: (reason) => skipped.push(reason) })) {
    // Reading the main file from its start learns private words in the same order as hooks did, so event keys match.
    const readMarks = (): Marks => marksForReading(db, gate, draft.host, draft.session, !draft.agent);
    const marks = sessions.getOrInsertComputed(draft.session, readMarks);
    if (marks.off) {
      yield "mem was off in that session";
      continue;
    }
    // An undo stores no text, so it bypasses the gate, which might drop it.
    const entry = draft.undoneTurns ? { draft, place: locate(draft.cwd) } : gate(draft, marks);
    if (typeof entry === "string") yield entry;
    // The branch that is checked out now may not be the one that the session was on.
    else yield { ...entry, place: draft.branch ? entry.place : { ...entry.place, branch: undefined }, end };
  }
  yield* skipped;
}

/** The second process's loop. A file that fails here is read again by the main process, which reports the error. */
export function serveReads(settings: Settings): void {
  const [db, gate] = [openDatabase(), openGate(settings)];
  process.on("message", async (path: string) => {
    const ahead = await Promise.try((): Ahead | undefined => {
      const [stamp, format] = [makeStamp(db, path), detectFormat(path)];
      if (!format || readImportStamp(db, path) === stamp) return undefined;
      return { stamp, reads: [...readEntries(db, gate, path, format)] };
    }).catch(() => undefined);
    process.send?.({ path, ahead });
  });
}

/** Yields what a second process read of each path, in order. If it gives undefined, the caller reads that file. */
export async function* readAhead(paths: string[]): AsyncGenerator<Ahead | undefined> {
  const fits = (path: string): boolean =>
    (statIfExists(path)?.size ?? 0) * (/\.(?:gz|zst)$/.test(path) ? 8 : 1) < MAX_SHARED_BYTES;
  const shared = new Set(paths.filter((path, index) => index % MAIN_READS_EVERY > 0 && fits(path)));
  if (shared.size < FILES_AHEAD || availableParallelism() < 2) return;
  const replies = new Map<string, PromiseWithResolvers<Ahead | undefined>>();
  const child = Bun.spawn([...selfCommand(), "import", "--reader"], {
    stdio: ["ignore", "ignore", "ignore"],
    ipc: ({ path, ahead }: { path: string; ahead?: Ahead }) => replies.get(path)?.resolve(ahead),
  });
  using _stop = { [Symbol.dispose]: () => child.kill() };
  child.exited.then(() => replies.forEach(({ resolve }) => void resolve(undefined)));
  for (const [index, path] of paths.entries()) {
    for (const next of paths.slice(index, index + FILES_AHEAD)) {
      if (!shared.delete(next) || child.exitCode !== null || child.signalCode) continue;
      replies.set(next, Promise.withResolvers());
      child.send(next);
    }
    yield await replies.get(path)?.promise;
    replies.delete(path);
  }
}

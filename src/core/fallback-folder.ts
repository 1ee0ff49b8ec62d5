/**
 * Small files that must be written even when the data folder is full or read-only: the spool, private marks and faults.
 * They then go to a private folder among the temporary files, and readers look in both places.
 */
import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MemError } from "./errors.ts";
import { listDir, makePrivateDir, readText, writeAtomic } from "./files.ts";
import { dataPath } from "./paths.ts";
import { digestOf } from "./text.ts";

/** Not TMPDIR, which a host and a terminal may set differently. */
export function refugePath(data: string = dataPath()): string {
  return join(process.platform === "win32" ? (process.env.TEMP ?? "") : "/tmp", `mem-${digestOf(data).slice(0, 16)}`);
}

/** Anyone can make a folder of that name, so it counts only when it is ours alone. */
function trustedRefuge(): string | undefined {
  const stat = lstatSync(refugePath(), { throwIfNoEntry: false });
  const ours = stat?.isDirectory() && (!process.getuid || (stat.uid === process.getuid() && !(stat.mode & 0o077)));
  return ours ? refugePath() : undefined;
}

/** The refuge comes first: a copy there is the newer one. */
function placesOf(path: string): string[] {
  const refuge = trustedRefuge();
  return refuge ? [join(refuge, path), dataPath(path)] : [dataPath(path)];
}

export function keep(path: string, text: string): void {
  try {
    writeAtomic(dataPath(path), text);
  } catch (cause) {
    makePrivateDir(refugePath());
    if (!trustedRefuge()) throw new MemError(`neither ${dataPath()} nor ${refugePath()} can be written`, { cause });
    writeAtomic(join(refugePath(), path), text);
    return;
  }
  for (const stale of placesOf(path).slice(0, -1)) rmSync(stale, { force: true });
}

export function readKept(path: string): string | undefined {
  for (const place of placesOf(path)) {
    const text = readText(place);
    if (text !== undefined) return text;
  }
  return undefined;
}

/** Sorted names. */
export function listKept(folder: string): string[] {
  return [...new Set(placesOf(folder).flatMap(listDir))].sort();
}

export function discard(path: string): void {
  for (const place of placesOf(path)) rmSync(place, { force: true });
}

/**
 * Small files that must be written even when the data folder is full or read-only: the spool, private marks and faults.
 * They then go to a private folder among the temporary files, and readers look in both places.
 */
import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MemError } from "./errors.ts";
import { dataPath, listDir, makePrivateDir, readText, statIfExists, writeAtomic } from "./files.ts";
import { hashParts } from "./text.ts";

/** Not TMPDIR, which a host and a terminal may set differently. */
export function fallbackFolder(data: string = dataPath()): string {
  return join(process.platform === "win32" ? (process.env.TEMP ?? "") : "/tmp", `mem-${hashParts(data).slice(0, 16)}`);
}

/** Anyone can make a folder of that name, so it is used only if this user owns it and nobody else can open it. */
function isPrivateFolder(folder: string): boolean {
  if (!existsSync(folder)) return false;
  const stat = lstatSync(folder);
  return stat.isDirectory() && (!process.getuid || (stat.uid === process.getuid() && !(stat.mode & 0o077)));
}

/** The paths at which the file exists. The fallback folder's comes first, because a copy there is the newer one. */
function findCopies(path: string): string[] {
  const fallback = fallbackFolder();
  return (isPrivateFolder(fallback) ? [join(fallback, path), dataPath(path)] : [dataPath(path)]).filter(existsSync);
}

export function writeWithFallback(path: string, text: string): void {
  try {
    writeAtomic(dataPath(path), text);
  } catch (cause) {
    const fallback = fallbackFolder();
    makePrivateDir(fallback);
    if (!isPrivateFolder(fallback))
      throw new MemError(`neither ${dataPath()} nor ${fallback} can be written`, { cause });
    writeAtomic(join(fallback, path), text);
    return;
  }
  for (const stale of findCopies(path).slice(0, -1)) rmSync(stale, { force: true });
}

export function readNewestCopy(path: string): string | undefined {
  const [newest] = findCopies(path);
  return newest && readText(newest);
}

/** When the file was last written, or 0. */
export function lastSaved(path: string): number {
  return statIfExists(findCopies(path)[0] ?? "")?.mtimeMs ?? 0;
}

/** The sorted names in a subfolder, from both the data folder and the fallback folder. */
export function listCopies(folder: string): string[] {
  return [...new Set(findCopies(folder).flatMap(listDir))].sort();
}

export function deleteCopies(path: string): void {
  for (const copy of findCopies(path)) rmSync(copy, { force: true });
}

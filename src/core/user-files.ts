/** Reading and replacing files that belong to the user or a host. */
import { chmodSync, existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { explainFailure } from "./errors.ts";
import { PRIVATE_FILE, statIfExists, writeAtomic } from "./files.ts";

/** `~/.claude.json` grows to a few MB. */
const MAX_FILE_BYTES = 64 << 20;

/** Keeps a byte-order mark. Bytes that are not UTF-8 are an error, since writing them back would damage them. */
export function readUserFile(path: string): string | undefined {
  return explainFailure(`${path} cannot be read as UTF-8 text`, () => {
    const stat = statIfExists(path);
    if (!stat) return undefined;
    if (!stat.isFile() || stat.size > MAX_FILE_BYTES) throw new Error("it must be a plain file of at most 64 MB");
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  });
}

export function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

/** The file that a write should land in, even when a link points to one that is not there yet. */
export function resolveLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return isLink(path) ? resolve(realpathSync(dirname(path)), readlinkSync(path)) : path;
}

/** Atomic, and keeps the file's mode and any link to it. */
export function writeUserFile(path: string, text: string): void {
  const real = resolveLinks(path);
  const mode = (statIfExists(real)?.mode ?? PRIVATE_FILE) & 0o777;
  writeAtomic(real, text, mode);
  chmodSync(real, mode);
}

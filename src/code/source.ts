/** Reads a source file safely: only inside the project, up to a size limit, and never a credential file. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { attempt, errorCode, MemError } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { pathIn } from "../core/place.ts";
import { formatCount } from "../core/text.ts";
import { isCredentialFile } from "../privacy/scrub/credential-files.ts";

const MAX_SOURCE_BYTES = 2 * 1024 * 1024;

/** `path` is relative to the project's root, with forward slashes. `text` has `\n` line ends, and is not scrubbed. */
type Source = { path: string; text: string };

/** Resolves a path that is absolute or relative to `root`, following links. Throws if it is outside or missing. */
export function resolveInside(root: string, given: string): { path: string; absolute: string } {
  const wanted = resolve(root, given);
  const exists = existsSync(wanted);
  const absolute = exists ? realpathSync(wanted) : wanted;
  const path = pathIn(exists ? realpathSync(root) : root, absolute);
  if (path === undefined) throw new MemError(`${given} is outside the project, ${root}`);
  if (!exists) throw new MemError(`${path} does not exist in ${root}`);
  return { path, absolute };
}

export function readSource(root: string, given: string): Source {
  const { path, absolute } = resolveInside(root, given);
  if (isCredentialFile(given) || isCredentialFile(absolute))
    throw new MemError(`${given} holds credentials, so mem does not read it`);
  const stats = statSync(absolute);
  if (!stats.isFile()) throw new MemError(`${given} is not a file`);
  if (stats.size > MAX_SOURCE_BYTES)
    throw new MemError(`${path} has ${formatCount(stats.size)} bytes; the limit is ${formatCount(MAX_SOURCE_BYTES)}`);
  const bytes = readFileSync(absolute);
  if (bytes.includes(0)) throw new MemError(`${path} is not UTF-8 text`);
  return { path, text: decode(bytes).replace(/\r\n?/g, "\n") };
}

/** Undefined for a file that is missing, refused or unreadable. */
export function tryReadSource(root: string, given: string): Source | undefined {
  return attempt(() => readSource(root, given));
}

/** Some file systems keep times in steps of this size, so a second write within one step cannot be detected. */
const CLOCK_STEP_MS = 2000;

/** When a file was last written or replaced. */
export function readChangeTime(root: string, path: string): number {
  return statSync(resolve(root, path)).ctimeMs;
}

/** A string that changes whenever the file does. Undefined if it is missing, empty if just written or unreadable. */
export function stampFile(root: string, path: string): string | undefined {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(resolve(root, path));
    const step = ctimeMs % 1000 === 0 ? CLOCK_STEP_MS : CLOCK_STEP_MS / 100;
    return Math.abs(Date.now() - ctimeMs) < step ? "" : `${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    return /^(ENOENT|ENOTDIR)$/.test(errorCode(error)) ? undefined : "";
  }
}

/** Where mem's own files are, and how they are read and written. */
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";

export function homeDir(): string {
  // node:os is slow for a hook to load, and would only read the same variable.
  return (process.platform === "win32" ? process.env.USERPROFILE : process.env.HOME) || require("node:os").homedir();
}

/** An absolute path from one that a user typed, which may start with `~` or `$HOME`. */
export function expandPath(path: string): string {
  return resolve(path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=$|[\\/])/, homeDir));
}

/** The data folder, or a path in it. An empty variable counts as unset, so that data never lands in a repository. */
export function dataPath(...parts: string[]): string {
  return join(expandPath(process.env.MEM_DATA_DIR || "~/.mem"), ...parts);
}

/** Where downloaded models and unpacked native files live. All of it can be deleted. */
export function cachePath(...parts: string[]): string {
  return join(expandPath(process.env.MEM_CACHE_DIR || dataPath("cache")), ...parts);
}

export const PRIVATE_FILE = 0o600;

export function makePrivateDir(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

export const statIfExists = (path: string): fs.Stats | undefined => fs.statSync(path, { throwIfNoEntry: false });

/** UTF-8 text without its byte-order mark. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** A file's text, or undefined when there is no such file. */
export function readText(path: string): string | undefined {
  return fs.existsSync(path) ? decode(fs.readFileSync(path)) : undefined;
}

/** The names in a folder, sorted; none when there is no such folder. */
export function listDir(path: string): string[] {
  return fs.existsSync(path) ? fs.readdirSync(path).sort() : [];
}

/** Replaces a file atomically. `fill` writes the new one at a temporary path that ends in `.tmp`. */
export function replaceFile(path: string, fill: (temporary: string) => void): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    fill(temporary);
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Writes through `replaceFile`, and makes the folder if need be. */
export function writeAtomic(path: string, content: string | Uint8Array, mode: number = PRIVATE_FILE): void {
  makePrivateDir(dirname(path));
  replaceFile(path, (temporary) => fs.writeFileSync(temporary, content, { mode }));
}

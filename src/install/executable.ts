/** Hooks call the executable at one path that outlives checkouts, package managers and upgrades. */

import { chmodSync, constants, copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { MemError } from "../core/errors.ts";
import { replaceFile } from "../core/files.ts";
import { dataPath, expandPath } from "../core/paths.ts";
import { isLink } from "../core/user-files.ts";

const NAME = process.platform === "win32" ? "mem.exe" : "mem";

/** Every build holds this text, and no other program does. */
const MARK = "the executable of mem, memory for coding agents";

export interface Executable {
  path: string;
  /** Whether the file there is this very build. */
  current: boolean;
}

function isThisBuild(path: string): boolean {
  if (!existsSync(path)) return false;
  const [ours, theirs] = [statSync(process.execPath, { bigint: true }), statSync(path, { bigint: true })];
  if (ours.dev === theirs.dev && ours.ino === theirs.ino) return true;
  return ours.size === theirs.size && readFileSync(path).equals(readFileSync(process.execPath));
}

/** `~/.local/bin/mem`, unless another program or a package manager's link has that name. */
export function chooseExecutable(): Executable {
  if (!Bun.isStandaloneExecutable)
    throw new MemError("run the built executable: `bun run build`, then `dist/mem install`");
  const usual = expandPath(`~/.local/bin/${NAME}`);
  if (!isLink(usual)) {
    const current = isThisBuild(usual);
    if (current || !existsSync(usual) || readFileSync(usual).includes(MARK)) return { path: usual, current };
  }
  const path = dataPath("bin", NAME);
  return { path, current: isThisBuild(path) };
}

/** A hook that starts meanwhile runs the old build or the new one, never a part. */
export function placeExecutable(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, (temporary) => {
    copyFileSync(process.execPath, temporary, constants.COPYFILE_FICLONE);
    chmodSync(temporary, 0o755);
    // Windows lets a running program be renamed, but not replaced.
    if (process.platform === "win32" && existsSync(path)) renameSync(path, `${path}.old`);
  });
}

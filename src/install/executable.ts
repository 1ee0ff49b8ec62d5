/** Hooks call the executable at one path that does not change with checkouts, package managers and upgrades. */

import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { MemError } from "../core/errors.ts";
import { dataPath, expandPath, listDir, replaceFile, statIfExists } from "../core/files.ts";

const NAME = process.platform === "win32" ? "mem.exe" : "mem";

/** Every build contains this text, which tells an older `mem` from another program of that name. */
const BUILD_MARKER = "the executable of mem, memory for coding agents";

/** `current` says whether the file at `path` is this very build. */
export type Executable = { path: string; current: boolean };

function isThisBuild(path: string): boolean {
  const sameSize = statIfExists(path)?.size === fs.statSync(process.execPath).size;
  return sameSize && fs.readFileSync(path).equals(fs.readFileSync(process.execPath));
}

/** `~/.local/bin/mem`, unless another program, a folder or a package manager's link has that name. */
export function chooseExecutable(): Executable {
  if (!Bun.isStandaloneExecutable)
    throw new MemError("run the built executable: `bun run build`, then `dist/mem install`");
  const usual = expandPath(`~/.local/bin/${NAME}`);
  const found = fs.lstatSync(usual, { throwIfNoEntry: false });
  if (!found || found.isFile()) {
    const current = isThisBuild(usual);
    if (!found || current || fs.readFileSync(usual).includes(BUILD_MARKER)) return { path: usual, current };
  }
  const path = dataPath("bin", NAME);
  return { path, current: isThisBuild(path) };
}

/** Copies this executable to `path`. A hook that starts meanwhile runs the old build or the new, never a part. */
export function placeExecutable(path: string): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, (temporary) => {
    fs.copyFileSync(process.execPath, temporary, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(temporary, 0o755);
    // Windows lets a running program be renamed, but not replaced.
    if (process.platform === "win32" && fs.existsSync(path)) fs.renameSync(path, `${path}.${Date.now()}.old`);
  });
  removeOldExecutables();
}

/** Deletes the old executables that upgrades leave on Windows. One that is still running is left to a later drain. */
export function removeOldExecutables(): void {
  for (const folder of process.platform === "win32" ? [expandPath("~/.local/bin"), dataPath("bin")] : []) {
    for (const name of listDir(folder).filter((name) => /^mem\.exe(\.\d+)?\.old$/.test(name)))
      fs.unlink(join(folder, name), () => {});
  }
}

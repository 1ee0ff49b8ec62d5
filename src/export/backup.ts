import { existsSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, MemError } from "../core/errors.ts";
import { expandPath, listDir, PRIVATE_FILE, replaceFile, statIfExists } from "../core/files.ts";
import { sweepMarks } from "../privacy/marks.ts";
import type { Db } from "../store/database.ts";

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/** A backup that was killed leaves a partial copy, which no later `mem forget` would reach. */
function removeLeftovers(path: string): void {
  const names = `mem-backup-[\\dT-]+\\.db|${RegExp.escape(basename(path))}`;
  const leftover = new RegExp(`^(?:${names})\\.(\\d+)\\.tmp(?:-journal)?$`);
  for (const name of listDir(dirname(path))) {
    const pid = Number(leftover.exec(name)?.[1]);
    if (pid && !isRunning(pid)) rmSync(join(dirname(path), name), { force: true });
  }
}

/** Writes a copy of the store to a new file, or into a folder under today's date. Returns its path. */
export function backup(db: Db, typed: string): string {
  const target = expandPath(typed);
  const dated = `mem-backup-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.db`;
  const isFolder = /[\\/]$/.test(typed) || statIfExists(target)?.isDirectory();
  const path = isFolder ? join(target, dated) : target;
  if (existsSync(path)) throw new MemError(`${path} exists. Name a new file, or a folder`);
  if (!existsSync(dirname(path))) throw new MemError(`there is no folder ${dirname(path)}`);
  removeLeftovers(path);
  sweepMarks(db);
  replaceFile(path, (temporary) => {
    writeFileSync(temporary, "", { mode: PRIVATE_FILE });
    db.query("VACUUM INTO ?").run(temporary);
  });
  return path;
}

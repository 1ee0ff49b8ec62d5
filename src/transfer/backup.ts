import { existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MemError } from "../core/errors.ts";
import { PRIVATE_FILE } from "../core/files.ts";
import { copyStore } from "../store/archive.ts";
import type { Db } from "../store/database.ts";

/** Writes a copy of the store to a new file, or into a folder under today's date. Returns its path. */
export function backup(db: Db, target: string): string {
  const dated = `mem-backup-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.db`;
  const path = statSync(target, { throwIfNoEntry: false })?.isDirectory() ? join(target, dated) : target;
  if (existsSync(path)) throw new MemError(`${path} exists. Name a new file, or a folder`);
  if (!existsSync(dirname(path))) throw new MemError(`there is no folder ${dirname(path)}`);
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, "", { mode: PRIVATE_FILE });
    copyStore(db, temporary);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
  return path;
}

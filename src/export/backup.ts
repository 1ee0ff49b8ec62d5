import { existsSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MemError } from "../core/errors.ts";
import { PRIVATE_FILE, replaceFile } from "../core/files.ts";
import type { Db } from "../store/database.ts";
import { copyStore } from "./archive.ts";

/** Writes a copy of the store to a new file, or into a folder under today's date. Returns its path. */
export function backup(db: Db, target: string): string {
  const dated = `mem-backup-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.db`;
  const path = statSync(target, { throwIfNoEntry: false })?.isDirectory() ? join(target, dated) : target;
  if (existsSync(path)) throw new MemError(`${path} exists. Name a new file, or a folder`);
  if (!existsSync(dirname(path))) throw new MemError(`there is no folder ${dirname(path)}`);
  replaceFile(path, (temporary) => {
    writeFileSync(temporary, "", { mode: PRIVATE_FILE });
    copyStore(db, temporary);
  });
  return path;
}

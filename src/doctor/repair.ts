/** `mem doctor --repair`. The damaged file stays until its replacement is complete, and is then kept beside it. */
import { Database } from "bun:sqlite";
import * as fs from "node:fs";
import { attempt, MemError } from "../core/errors.ts";
import { PRIVATE_FILE } from "../core/files.ts";
import { QUICK_LOCK, SLOW_LOCK, waitForLock } from "../core/lock.ts";
import { clearFault } from "../log/faults.ts";
import { type Db, databasePath, isDamage, openDatabase } from "../store/database.ts";
import { findDamage, salvage } from "./salvage.ts";

const PAGE_BYTES = 4096;
/** The page count in SQLite's header. Zeroing it makes SQLite go by the file's size, which a truncated file needs. */
const PAGE_COUNT_OFFSET = 28;
/** Longer than a hook waits for the write lock, so that no hook is left to write into the old file. */
const HOOK_GIVES_UP_MS = 300;

function isSound(): boolean {
  using db = attempt(() => openDatabase(), isDamage);
  return db !== undefined && attempt(() => !findDamage(db), isDamage) === true;
}

function removeDatabase(path: string): void {
  for (const suffix of ["", "-wal", "-shm", "-journal"]) fs.rmSync(path + suffix, { force: true });
}

function copyDatabase(from: string, to: string): void {
  for (const suffix of ["", "-wal"]) if (fs.existsSync(from + suffix)) fs.copyFileSync(from + suffix, to + suffix);
}

function overwrite(path: string, offset: number, bytes: Uint8Array): void {
  const file = fs.openSync(path, "r+");
  fs.writeSync(file, bytes, 0, bytes.length, offset);
  fs.closeSync(file);
}

/** An unreadable first page is replaced with that of the new database `fresh`, which lists the same tables. */
function openDamagedCopy(path: string, fresh: string): Db {
  for (const replaceFirstPage of [false, true]) {
    if (replaceFirstPage) overwrite(path, 0, fs.readFileSync(fresh).subarray(0, PAGE_BYTES));
    overwrite(path, PAGE_COUNT_OFFSET, new Uint8Array(4));
    const db = new Database(path);
    if (attempt(() => db.query("SELECT count(*) FROM sqlite_schema").get(), isDamage)) return db;
    db.close();
  }
  return new Database(":memory:");
}

/** Returns where the old file is kept and the tables that lost rows, or undefined when there is nothing to repair. */
export async function repair(): Promise<{ kept: string; damaged: string[] } | undefined> {
  using _slow = await waitForLock(SLOW_LOCK);
  using _quick = await waitForLock(QUICK_LOCK);
  // A repair that was killed at its very end leaves a sound store with the fault still recorded.
  if (isSound()) return void clearFault("database");
  const path = databasePath();
  const [fresh, damagedCopy] = [`${path}.repaired`, `${path}.wreck`];
  const kept = `${path}.damaged-${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}`;
  for (const leftover of [fresh, damagedCopy]) removeDatabase(leftover);

  // Holding the old file's write lock sends hooks to the spool from here on.
  using old = new Database(path);
  attempt(() => old.run("PRAGMA busy_timeout = 30000; BEGIN IMMEDIATE"), isDamage);
  copyDatabase(path, kept);
  copyDatabase(kept, damagedCopy);
  openDatabase(0, fresh).close();
  let damaged: string[];
  {
    using from = openDamagedCopy(damagedCopy, fresh);
    removeDatabase(fresh);
    fs.writeFileSync(fresh, "", { mode: PRIVATE_FILE });
    using to = new Database(fresh);
    to.run("PRAGMA secure_delete = ON");
    damaged = salvage(from, to);
  }
  // Windows cannot replace an open file. On other systems the lock is held to the end.
  if (process.platform === "win32") old.close();
  try {
    for (const suffix of ["-wal", "-shm"]) fs.rmSync(path + suffix, { force: true });
    fs.renameSync(fresh, path);
  } catch (cause) {
    throw new MemError(`${path} is in use. Close your agents and \`mem view\`, then repair it again`, { cause });
  }
  for (const leftover of [fresh, damagedCopy]) removeDatabase(leftover);
  await Bun.sleep(HOOK_GIVES_UP_MS);
  return { kept, damaged };
}

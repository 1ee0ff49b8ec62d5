/**
 * Searches come in bursts, and a new connection costs as much as a search. So one is kept for a short while, and only
 * as long as the store's files stay as they are: a repair, a restore or an upgrade needs no restart.
 */
import { statSync } from "node:fs";
import { type Db, databasePath, openForReading } from "../store/database.ts";

const IDLE_MS = 30_000;

let idle: { db: Db; stamp: string; timer: Timer } | undefined;

function stampStore(path: string): string {
  const files = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  return files.map((file) => `${file?.ino} ${file?.size} ${file?.ctimeMs}`).join();
}

function release(): void {
  clearTimeout(idle?.timer);
  idle?.db.close();
  idle = undefined;
}

/** Calls that overlap each get a connection of their own. One that fails is not kept. */
export async function reading<Result>(work: (db: Db) => Promise<Result>): Promise<Result> {
  if (idle?.stamp !== stampStore(databasePath())) release();
  clearTimeout(idle?.timer);
  const db = idle?.db ?? openForReading();
  const stamp = idle?.stamp ?? stampStore(databasePath());
  idle = undefined;
  try {
    const result = await work(db);
    release();
    idle = { db, stamp, timer: setTimeout(release, IDLE_MS).unref() };
    return result;
  } catch (error) {
    db.close();
    throw error;
  }
}

import { Database } from "bun:sqlite";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { errorCode } from "./errors.ts";
import { dataPath, makePrivateDir, PRIVATE_FILE } from "./files.ts";

/** Held while the journal is turned into memories, and by whatever must not run meanwhile. */
export const QUICK_LOCK = "distil";
/** Held during model calls, downloads and automatic sync. */
export const SLOW_LOCK = "slow";

const POLL_MS = 25;

/** An operating-system lock, taken through SQLite so that it is portable and dies with its process. */
export function tryLock(name: string): Disposable | undefined {
  const path = dataPath("locks", name);
  makePrivateDir(dataPath("locks"));
  if (!existsSync(path)) writeFileSync(path, "", { flag: "a", mode: PRIVATE_FILE });
  const file = new Database(path);
  try {
    file.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return file;
  } catch (error) {
    file.close();
    if (errorCode(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

export async function waitForLock(name: string): Promise<Disposable> {
  for (;;) {
    const lock = tryLock(name);
    if (lock) return lock;
    await Bun.sleep(POLL_MS * (1 + Math.random()));
  }
}

/**
 * Runs `work` under a lock. Without `wait`, a caller that finds the lock taken leaves a marker file and returns. The
 * holder looks for that file after releasing the lock and runs again, so no wake-up is lost.
 */
export async function exclusively(name: string, wait: boolean, work: () => Promise<void>): Promise<void> {
  const mark = dataPath("locks", `${name}.again`);
  makePrivateDir(dataPath("locks"));
  if (!wait) writeFileSync(mark, "", { mode: PRIVATE_FILE });
  for (let first = true; first || existsSync(mark); first = false) {
    using lock = first && wait ? await waitForLock(name) : tryLock(name);
    if (!lock) return;
    rmSync(mark, { force: true });
    await work();
  }
}

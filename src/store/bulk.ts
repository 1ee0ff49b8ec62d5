import { dataPath, statIfExists } from "../core/files.ts";
import { MINUTE_MS } from "../core/time.ts";
import { type Db, hasRow, selectValue } from "./database.ts";

const ACTIVE_MS = 2 * MINUTE_MS;

/**
 * Tunes a connection for a long run of small transactions, until disposed of. By default, SQLite copies each page that
 * a statement changes to a temporary file, and reads the indexes again for every transaction. Tuned, it keeps those
 * copies in memory, so this is not for huge statements such as those of `forget`. Call it outside a transaction.
 */
export function tuneForBulk(db: Db): Disposable {
  const read = (name: string): number | undefined => selectValue(db, `PRAGMA ${name}`);
  const restore = ["temp_store", "cache_size", "wal_autocheckpoint"].map((name) => `PRAGMA ${name} = ${read(name)}`);
  db.run("PRAGMA temp_store = MEMORY; PRAGMA cache_size = -24000");
  // Automatic checkpoints stay off where `openDatabase` turned them off.
  if (read("wal_autocheckpoint")) db.run("PRAGMA wal_autocheckpoint = 4000");
  return { [Symbol.dispose]: () => db.run(restore.join(";")) };
}

/**
 * Whether a hook wrote or spooled recently. SQLite's lock has no queue, so a hook gets it only by trying while it is
 * free. Long work must then use short transactions with pauses between them.
 */
export function hooksAreActive(db: Db): boolean {
  const now = Date.now();
  const spooled = statIfExists(dataPath("spool"))?.mtimeMs ?? 0;
  const sql = "SELECT 1 FROM sessions WHERE hooked_at BETWEEN ? AND ? LIMIT 1";
  return Math.abs(now - spooled) < ACTIVE_MS || hasRow(db, sql, now - ACTIVE_MS, now);
}

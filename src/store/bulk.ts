import { statSync } from "node:fs";
import { dataPath } from "../core/paths.ts";
import { MINUTE_MS } from "../core/time.ts";
import type { Db } from "./database.ts";

const ACTIVE_MS = 2 * MINUTE_MS;

const TUNED = { temp_store: 2, cache_size: -24_000, wal_autocheckpoint: 4000 };

/**
 * Tunes a connection, until disposed of, for a long run of small transactions. Left alone, SQLite copies each page
 * that a statement changes to a temporary file, and reads the indexes again for every transaction. One huge statement
 * would keep its copies in memory, so this is not for `forget`. Call it outside a transaction.
 */
export function tuneForBulk(db: Db): Disposable {
  const before = Object.keys(TUNED).map((name) => [name, db.query(`PRAGMA ${name}`).values()[0]?.[0]]);
  const apply = (values: unknown[][]): void => {
    db.run(values.map(([name, value]) => `PRAGMA ${name} = ${value}`).join(";"));
  };
  // Automatic checkpoints stay off where `openDatabase` turned them off.
  apply(Object.entries(TUNED).filter(([name], index) => name !== "wal_autocheckpoint" || before[index]?.[1]));
  return { [Symbol.dispose]: () => apply(before) };
}

/**
 * Whether a hook has lately written, or given up and spooled. SQLite's lock has no queue: a hook gets it only by trying
 * in a pause, so long work then has to come in short transactions with pauses between.
 */
export function hooksAreActive(db: Db): boolean {
  const now = Date.now();
  const spooled = statSync(dataPath("spool"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sql = "SELECT 1 FROM sessions WHERE hooked_at BETWEEN ? AND ? LIMIT 1";
  return Math.abs(now - spooled) < ACTIVE_MS || db.query(sql).get(now - ACTIVE_MS, now) !== null;
}

import type { Db } from "./database.ts";

const TUNED = { temp_store: 2, cache_size: -24_000, wal_autocheckpoint: 4000 };

/**
 * Tunes a connection, until disposed of, for a long run of small transactions. Left alone, SQLite copies each page
 * that a statement changes to a temporary file, and reads the indexes again for every transaction. One huge statement
 * would keep its copies in memory, so this is not for `forget`. Call it outside a transaction.
 */
export function inBulk(db: Db): Disposable {
  const before = Object.keys(TUNED).map((name) => [name, db.query(`PRAGMA ${name}`).values()[0]?.[0]]);
  const apply = (values: unknown[][]): void => {
    db.run(values.map(([name, value]) => `PRAGMA ${name} = ${value}`).join(";"));
  };
  apply(Object.entries(TUNED));
  return { [Symbol.dispose]: () => apply(before) };
}

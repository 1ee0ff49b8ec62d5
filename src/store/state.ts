import type { Db } from "./database.ts";

/** A small JSON value that outlives the process, such as a back-off or a cursor. */
export function readState<Value>(db: Db, key: string): Value | undefined {
  const row = db.query<{ value: string }, [string]>("SELECT value FROM state WHERE key = ?").get(key);
  return row ? (JSON.parse(row.value) as Value) : undefined;
}

/** `undefined` removes it. */
export function writeState(db: Db, key: string, value: unknown): void {
  if (value === undefined) db.query("DELETE FROM state WHERE key = ?").run(key);
  else db.query("INSERT OR REPLACE INTO state VALUES (?, ?)").run(key, JSON.stringify(value));
}

export function deviceId(db: Db): string {
  return readState<string>(db, "device") ?? "";
}

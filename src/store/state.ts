import { type Db, run, selectValue } from "./database.ts";

/** A small JSON value that outlives the process, such as a back-off or a cursor. */
export function readState<Value>(db: Db, key: string): Value | undefined {
  const json = selectValue<string>(db, "SELECT value FROM state WHERE key = ?", key);
  return json ? (JSON.parse(json) as Value) : undefined;
}

/** `undefined` removes it. */
export function writeState(db: Db, key: string, value: unknown): void {
  if (value === undefined) run(db, "DELETE FROM state WHERE key = ?", key);
  else run(db, "INSERT OR REPLACE INTO state VALUES (?, ?)", key, JSON.stringify(value));
}

export function deviceId(db: Db): string {
  return readState<string>(db, "device") ?? "";
}

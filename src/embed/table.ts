/** A static model as a SQLite file, so that a cold process pays only for the tokens that it looks up. */
import { Database } from "bun:sqlite";
import { codeOf } from "../core/errors.ts";

/** Part of the file's name. Raise it when the layout changes. */
export const LAYOUT = 4;

/** A word, and its cosine with the word that it is related to. */
export type Related = [word: string, likeness: number];

export interface Row {
  token: string;
  /** What `direction` is multiplied by when the token is added to a text's vector. */
  weight: number;
  direction: Int8Array;
  /** Closest first. */
  related: Related[];
}

export interface Table {
  width: number;
  /** The same object each time. */
  find(token: string): Row | undefined;
}

export function encodeTable(rows: Row[]): Uint8Array {
  using db = new Database(":memory:");
  db.run("CREATE TABLE tokens (token TEXT PRIMARY KEY, weight REAL, direction BLOB, related TEXT)");
  for (const { token, weight, direction, related } of rows)
    db.query("INSERT INTO tokens VALUES (?, ?, ?, ?)").run(token, weight, direction, JSON.stringify(related));
  return db.serialize();
}

/** Undefined for a file that is missing or was cut short, which the next drain then makes again. */
export function openTable(path: string): Table | undefined {
  try {
    const db = new Database(path, { readonly: true });
    // The file is only ever replaced whole, so the lock can be kept instead of being taken for each token.
    db.run("PRAGMA locking_mode = EXCLUSIVE");
    const select = db.query("SELECT weight, direction, related FROM tokens WHERE token = ?");
    const rows = new Map<string, Row>();
    const read = (token: string): Row | undefined => {
      const [weight, bytes, related] = (select.values(token)[0] ?? []) as [number, Uint8Array?, string?];
      return (
        bytes &&
        rows.getOrInsert(token, {
          token,
          weight,
          direction: new Int8Array(bytes),
          related: JSON.parse(related ?? "[]"),
        })
      );
    };
    const width = Number(db.query("SELECT length(direction) FROM tokens LIMIT 1").values()[0]);
    return { width, find: (token) => rows.get(token) ?? read(token) };
  } catch (error) {
    if (/^SQLITE_/.test(codeOf(error)) || /no such table/.test(String(error))) return undefined;
    throw error;
  }
}

/** Reading claude-mem's database. It is never written to, and its worker may be running. */
import { MemError } from "../../core/errors.ts";
import { openSqlite } from "../../hosts/transcripts/files.ts";

export type Row = Record<string, unknown>;

export interface ForeignTables extends Disposable {
  has(table: string): boolean;
  /** All columns, or those of `only` that the table has. A table that is missing has no rows. */
  rows(table: string, only?: string[]): Iterable<Row>;
}

/** Every read sees the database as it was at the first. */
export function openForeign(path: string): ForeignTables {
  const { db, tables } = openSqlite(path) ?? {};
  if (!db || !tables) throw new MemError(`${path} is not a database`);
  return {
    has: (table) => tables.includes(table),
    rows(table, only) {
      const present = db.query("SELECT name FROM pragma_table_info(?)").values(table).flat();
      const columns = only?.filter((column) => present.includes(column)) ?? ["*"];
      return present.length > 0 ? db.query<Row, []>(`SELECT ${["1", ...columns]} FROM ${table}`).iterate() : [];
    },
    [Symbol.dispose]: () => db.close(),
  };
}

/** Reading claude-mem's database. It is never written to, and its worker may be running. */
import { constants, Database } from "bun:sqlite";
import { existsSync } from "node:fs";

export type Row = Record<string, unknown>;

export interface ForeignTables extends Disposable {
  has(table: string): boolean;
  /** All columns, or those of `only` that the table has. A table that is missing has no rows. */
  rows(table: string, only?: string[]): Iterable<Row>;
}

/** Every read sees the database as it was at the first. `wal` is whether its header says that it is in WAL mode. */
export function openForeign(path: string, wal: boolean): ForeignTables {
  // With no WAL file nobody has it open, and an ordinary reader would leave side files in its folder.
  const options = wal && !existsSync(`${path}-wal`) ? "?immutable=1" : "";
  const db = new Database(
    Bun.pathToFileURL(path) + options,
    constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI,
  );
  db.run("PRAGMA busy_timeout = 30000; PRAGMA trusted_schema = OFF; BEGIN");
  const columnsOf = (table: string): unknown[] =>
    db.query("SELECT name FROM pragma_table_info(?)").values(table).flat();
  return {
    has: (table) => columnsOf(table).length > 0,
    rows(table, only) {
      const present = columnsOf(table);
      const columns = only?.filter((column) => present.includes(column)) ?? ["*"];
      return present.length > 0 ? db.query<Row, []>(`SELECT ${["1", ...columns]} FROM ${table}`).iterate() : [];
    },
    [Symbol.dispose]: () => db.close(),
  };
}

/** A statement in one call. A list is bound as JSON, which is how `IN` from database.ts takes it. */
import type { Changes } from "bun:sqlite";
import type { Db } from "./database.ts";

type Scalar = string | number | bigint | boolean | null;
export type Param = Scalar | unknown[];

const bind = (params: Param[]): Scalar[] => params.map((each) => (Array.isArray(each) ? JSON.stringify(each) : each));

export function run(db: Db, sql: string, ...params: Param[]): Changes {
  return db.query(sql).run(...bind(params));
}

export function selectRows<Row>(db: Db, sql: string, ...params: Param[]): Row[] {
  return db.query(sql).all(...bind(params)) as Row[];
}

/** The first column of each row. */
export function selectColumn<Value = number>(db: Db, sql: string, ...params: Param[]): Value[] {
  const rows = db.query(sql).values(...bind(params));
  return rows.map(([value]) => value as Value);
}

const toColumn = (name: string): string => name.replace(/[A-Z]/g, "_$&").toLowerCase();

/** The columns for these fields: `startedAt` is read from `started_at`. */
export function selectAs(fields: readonly string[]): string {
  return fields.map((name) => `${toColumn(name)} AS ${name}`).join();
}

/** Adds a row whose columns are named after its fields, and returns its id. */
export function insertRow(db: Db, table: string, row: Record<string, Param>): number {
  const names = Object.keys(row);
  const sql = `INSERT INTO ${table} (${names.map(toColumn)}) VALUES (${names.map(() => "?")})`;
  return Number(run(db, sql, ...Object.values(row)).lastInsertRowid);
}

import { type Changes, constants, Database } from "bun:sqlite";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { attempt, errorCode, errorMessage, MemError } from "../core/errors.ts";
import { dataPath, makePrivateDir, PRIVATE_FILE, statIfExists } from "../core/files.ts";
import { MIGRATIONS } from "./migrations/all.ts";

export type Db = Database;

const COMMAND_WAIT_MS = 30_000;
/** Each process that finds a WAL reads all of it first, so leaving a larger one would cost more than it saves. */
const LEFT_WAL_BYTES = 300_000;
/** About where SQLite would checkpoint by itself. */
const CHECKPOINT_WAL_BYTES = 4_000_000;
/** A hook would run out of time while upgrading a larger store. It spools, and the drain upgrades. */
const HOOK_MIGRATES_BYTES = 10_000_000;
const SECURE_DELETE = /INSERT INTO \w+ \(\w+, rank\) VALUES \('secure-delete', 1\);/g;

// Bun keeps only 20 prepared statements, and an import uses more than that for each turn.
Object.assign(Database, { MAX_QUERY_CACHE_SIZE: 500 });

export function databasePath(): string {
  return dataPath("mem.db");
}

/** The store cannot be opened. */
class StoreError extends MemError {}

const sqliteCode = (error: unknown): string => errorCode(error instanceof StoreError ? error.cause : error);

export function isBusy(error: unknown): boolean {
  return sqliteCode(error).startsWith("SQLITE_BUSY");
}

export function isDamage(error: unknown): boolean {
  // SQLite before 3.42 cannot read a keyword index from which a newer SQLite has deleted. A repair rebuilds it.
  return /^SQLITE_(CORRUPT|NOTADB)/.test(sqliteCode(error)) || errorMessage(error).includes("invalid fts5 file format");
}

/** Whether the database or its disk failed, as opposed to the work that was being done in it. */
export function isStoreFailure(error: unknown): boolean {
  return (
    error instanceof StoreError ||
    /^SQLITE_(BUSY|CORRUPT|NOTADB|FULL|IOERR|READONLY|CANTOPEN|NOMEM)/.test(errorCode(error))
  );
}

/** On macOS, Bun uses the system's SQLite, which is 3.39 on macOS 13. Elsewhere it brings a current one. */
function isOlderThan(db: Db, version: string): boolean {
  return Bun.semver.order(String(selectValue(db, "SELECT sqlite_version()")), version) < 0;
}

/** SQLite's "WAL-reset bug": a checkpoint that starts while another process commits can corrupt the database. */
const hasWalRace = (db: Db): boolean => isOlderThan(db, "3.51.3");

const walBytes = (db: Db): number => statIfExists(`${db.filename}-wal`)?.size ?? 0;

/** Checkpoints under the write lock, so that nothing commits meanwhile. If the lock is busy, a later write retries. */
function checkpointLocked(db: Db): void {
  using lock = new Database(db.filename);
  attempt(() => lock.run("BEGIN IMMEDIATE") && db.run("PRAGMA wal_checkpoint(PASSIVE)"), isBusy);
}

/** Runs `work` in a write transaction, or in a savepoint when one is open. */
export function write<Result>(db: Db, work: () => Result): Result {
  if (!db.inTransaction && hasWalRace(db) && walBytes(db) > CHECKPOINT_WAL_BYTES) checkpointLocked(db);
  return db.transaction(work).immediate();
}

export function schemaVersion(db: Db): number {
  const version = selectValue(db, "PRAGMA user_version") ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new StoreError(
    `${databasePath()} was written by a newer mem (schema ${version}; this one knows ${MIGRATIONS.length}). Upgrade mem`,
  );
}

function useWal(db: Db, waitMs: number): void {
  // SQLite ignores `busy_timeout` when it changes the journal mode, so this retries by itself.
  const deadline = performance.now() + waitMs;
  const mayRetry = (error: unknown): boolean => isBusy(error) && performance.now() <= deadline;
  while (!attempt(() => db.run("PRAGMA journal_mode = WAL"), mayRetry)) Bun.sleepSync(5);
}

export function migrate(db: Db, toVersion: number = MIGRATIONS.length): void {
  for (const [index, migration] of MIGRATIONS.slice(0, toVersion).entries()) {
    write(db, () => {
      if (schemaVersion(db) > index) return;
      // Older SQLite lacks `secure-delete`, so forgetting rebuilds the keyword index instead: see `purgeIndex`.
      db.run(isOlderThan(db, "3.42.0") ? migration.replace(SECURE_DELETE, "") : migration);
      db.run(`PRAGMA user_version = ${index + 1}`);
    });
  }
}

/** Opens the store, creating or upgrading it when needed. `waitMs` is how long a statement waits for a lock. */
export function openDatabase(waitMs: number = COMMAND_WAIT_MS, path: string = databasePath()): Db {
  let db: Db | undefined;
  try {
    if (!existsSync(path)) {
      makePrivateDir(dataPath());
      // SQLite gives its two side files the database's permissions, so this makes all three private.
      writeFileSync(path, "", { flag: "a", mode: PRIVATE_FILE });
    }
    db = new Database(path);
    db.run(
      `PRAGMA busy_timeout = ${waitMs}; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON`,
    );
    // `write` checkpoints instead, when the WAL file is large, so a checkpoint must also shrink the file.
    if (hasWalRace(db)) db.run("PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 0");
    const current = schemaVersion(db) === MIGRATIONS.length;
    // Done on every open, because a restored backup has the current schema but is not in WAL mode.
    useWal(db, waitMs);
    if (!current && waitMs < COMMAND_WAIT_MS && statSync(path).size > HOOK_MIGRATES_BYTES)
      throw Object.assign(new Error("it waits to be upgraded"), { code: "SQLITE_BUSY" });
    if (!current) migrate(db);
    return db;
  } catch (cause) {
    db?.close();
    if (cause instanceof StoreError) throw cause;
    throw new StoreError(`cannot open ${path}: ${errorMessage(cause)}`, { cause });
  }
}

/**
 * The last connection to close checkpoints the WAL, which waits for the disk four times. While the WAL is small, a hook
 * leaves that to a later process, by closing a read-only connection last: that one cannot checkpoint.
 */
export function closeLeavingWal(db: Db): void {
  // The names differ only for a store in a read-only folder, which has no WAL to leave.
  const small = db.filename === databasePath() && walBytes(db) < LEFT_WAL_BYTES;
  using last = small ? new Database(db.filename, { readonly: true }) : undefined;
  last?.run("PRAGMA user_version");
  db.close();
}

/** Opens the store for reading, also from a sandbox that may not write to the data folder. */
export function openForReading(waitMs?: number): Db {
  const cannotWrite = (error: unknown): boolean => /^SQLITE_(CANTOPEN|READONLY)/.test(sqliteCode(error));
  const writable = attempt(() => openDatabase(waitMs), cannotWrite);
  if (writable) return writable;
  // A WAL database cannot be read without creating its side files, unless SQLite is told that nothing will change it.
  const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
  const db = new Database(`${Bun.pathToFileURL(databasePath())}?immutable=1`, flags);
  schemaVersion(db);
  return db;
}

type Scalar = string | number | bigint | boolean | null | Uint8Array;
/** In the functions below, a list or an object is bound as JSON, and `undefined` as NULL. */
export type Param = Scalar | object | undefined;

/** Tests a column against a list: ``selectRows(db, `… WHERE id ${IN_LIST}`, ids)``. */
export const IN_LIST = "IN (SELECT value FROM json_each(?))";

function bind(param: Param = null): Scalar {
  return typeof param === "object" && param && !(param instanceof Uint8Array) ? JSON.stringify(param) : param;
}

export function run(db: Db, sql: string, ...params: Param[]): Changes {
  return db.query(sql).run(...params.map(bind));
}

export function selectRows<Row>(db: Db, sql: string, ...params: Param[]): Row[] {
  return db.query(sql).all(...params.map(bind)) as Row[];
}

export function selectRow<Row>(db: Db, sql: string, ...params: Param[]): Row | undefined {
  return (db.query(sql).get(...params.map(bind)) ?? undefined) as Row | undefined;
}

/** The first column of each row. */
export function selectColumn<Value = number>(db: Db, sql: string, ...params: Param[]): Value[] {
  const rows = db.query(sql).values(...params.map(bind));
  return rows.map(([value]) => value as Value);
}

/** The first column of the first row. Undefined for NULL, and when there is no row. */
export function selectValue<Value = number>(db: Db, sql: string, ...params: Param[]): Value | undefined {
  return Object.values(selectRow<Record<string, Value>>(db, sql, ...params) ?? {})[0] ?? undefined;
}

export function hasRow(db: Db, sql: string, ...params: Param[]): boolean {
  return selectRow(db, sql, ...params) !== undefined;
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

/** `updateRow(db, "turns", id, { lastAt })` sets `last_at`. */
export function updateRow(db: Db, table: string, id: number, changes: Record<string, Param>): void {
  const assignments = Object.keys(changes).map((name) => `${toColumn(name)} = ?`);
  run(db, `UPDATE ${table} SET ${assignments} WHERE id = ?`, ...Object.values(changes), id);
}

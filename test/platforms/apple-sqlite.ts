/**
 * A stand-in for `bun:sqlite` over the library that MEM_TEST_SQLITE names, set up as Apple's is: defensive, with a
 * persistent WAL and no extensions. Bun on Linux cannot swap its own SQLite.
 */
import { CString, dlopen, ptr, toArrayBuffer } from "bun:ffi";

const SIGNATURES = {
  open_v2: "i32 ptr ptr i32 ptr",
  close_v2: "i32 ptr",
  db_config: "i32 ptr i32 i32 ptr",
  file_control: "i32 ptr ptr i32 ptr",
  exec: "i32 ptr ptr ptr ptr ptr",
  serialize: "ptr ptr ptr ptr u32",
  errmsg: "ptr ptr",
  extended_errcode: "i32 ptr",
  get_autocommit: "i32 ptr",
  total_changes: "i32 ptr",
  last_insert_rowid: "i64_fast ptr",
  prepare_v2: "i32 ptr ptr i32 ptr ptr",
  step: "i32 ptr",
  reset: "i32 ptr",
  finalize: "i32 ptr",
  bind_parameter_count: "i32 ptr",
  bind_parameter_name: "ptr ptr i32",
  bind_null: "i32 ptr i32",
  bind_int64: "i32 ptr i32 i64",
  bind_double: "i32 ptr i32 f64",
  bind_text: "i32 ptr i32 ptr i32 i64",
  bind_blob: "i32 ptr i32 ptr i32 i64",
  column_count: "i32 ptr",
  column_name: "ptr ptr i32",
  column_type: "i32 ptr i32",
  column_double: "f64 ptr i32",
  column_blob: "ptr ptr i32",
  column_bytes: "i32 ptr i32",
};
const declared = Object.entries(SIGNATURES).map(([name, signature]) => {
  const [returns, ...args] = signature.split(" ");
  return [`sqlite3_${name}`, { returns, args }];
});
const { symbols } = dlopen(process.env.MEM_TEST_SQLITE, Object.fromEntries(declared));
const c = Object.fromEntries(Object.keys(SIGNATURES).map((name) => [name, symbols[`sqlite3_${name}`]]));

const [ROW, DONE, TRANSIENT, DEFENSIVE, PERSIST_WAL] = [100, 101, -1, 1010, 10];
const CODES = `OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL CANTOPEN
  PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT RANGE NOTADB`.split(/\s+/);

export const constants = { SQLITE_OPEN_READONLY: 1, SQLITE_OPEN_READWRITE: 2, SQLITE_OPEN_URI: 64 };

const terminated = (value) => Buffer.concat([Buffer.from(value), Buffer.alloc(1)]);
const textAt = (pointer) => String(new CString(pointer));

function check(db, status) {
  if (status === 0 || status === ROW || status === DONE) return status;
  throw Object.assign(new Error(textAt(c.errmsg(db))), { code: `SQLITE_${CODES[c.extended_errcode(db) & 255]}` });
}

class Statement {
  constructor(db, sql) {
    const out = new BigUint64Array(1);
    check(db, c.prepare_v2(db, terminated(sql), -1, out, null));
    Object.assign(this, { db, handle: Number(out[0]) });
  }

  #bind(given) {
    const [first] = given;
    const values = Array.isArray(first) ? first : given;
    for (let i = 1; i <= c.bind_parameter_count(this.handle); i++) {
      const named = first?.constructor === Object;
      const value = named ? first[textAt(c.bind_parameter_name(this.handle, i))] : values[i - 1];
      if (value == null) c.bind_null(this.handle, i);
      else if (typeof value === "string" || ArrayBuffer.isView(value)) {
        const isText = typeof value === "string";
        const bytes = terminated(isText ? value : new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
        (isText ? c.bind_text : c.bind_blob)(this.handle, i, ptr(bytes), bytes.length - 1, TRANSIENT);
      } else if (typeof value === "number" && !Number.isSafeInteger(value)) c.bind_double(this.handle, i, value);
      else c.bind_int64(this.handle, i, BigInt(value));
    }
  }

  #column(i) {
    const type = [undefined, "number", "number", "text", "blob"][c.column_type(this.handle, i)];
    if (!type) return null;
    if (type === "number") return c.column_double(this.handle, i);
    const [start, size] = [c.column_blob(this.handle, i), c.column_bytes(this.handle, i)];
    const bytes = new Uint8Array(size ? toArrayBuffer(start, 0, size).slice(0) : 0);
    return type === "text" ? Buffer.from(bytes.buffer).toString() : bytes;
  }

  *#rows(given) {
    c.reset(this.handle);
    this.#bind(given);
    try {
      while (check(this.db, c.step(this.handle)) === ROW)
        yield Array.from({ length: c.column_count(this.handle) }, (_, i) => this.#column(i));
    } finally {
      c.reset(this.handle);
    }
  }

  *iterate(...given) {
    for (const row of this.#rows(given))
      yield Object.fromEntries(row.map((value, i) => [textAt(c.column_name(this.handle, i)), value]));
  }

  values = (...given) => [...this.#rows(given)];
  all = (...given) => [...this.iterate(...given)];
  get = (...given) => this.iterate(...given).find(Boolean) ?? null;

  run(...given) {
    const before = c.total_changes(this.db);
    this.values(...given);
    return { changes: c.total_changes(this.db) - before, lastInsertRowid: c.last_insert_rowid(this.db) };
  }

  finalize() {
    c.finalize(this.handle);
    this.handle = null;
  }

  [Symbol.dispose] = this.finalize;
}

export class Database {
  #statements = new Map();

  constructor(filename = ":memory:", options = {}) {
    const out = new BigUint64Array(1);
    const flags = typeof options === "number" ? options : options.readonly ? 1 : 6;
    const status = c.open_v2(terminated(filename), out, flags, null);
    Object.assign(this, { filename, handle: Number(out[0]) });
    check(this.handle, status);
    c.db_config(this.handle, DEFENSIVE, 1, null);
    c.file_control(this.handle, null, PERSIST_WAL, new Int32Array([1]));
  }

  get inTransaction() {
    return c.get_autocommit(this.handle) === 0;
  }

  prepare = (sql) => new Statement(this.handle, sql);

  query(sql) {
    if (!this.#statements.get(sql)?.handle) this.#statements.set(sql, this.prepare(sql));
    return this.#statements.get(sql);
  }

  run(sql, ...given) {
    if (given.length > 0) return this.query(sql).run(...given);
    const before = c.total_changes(this.handle);
    check(this.handle, c.exec(this.handle, terminated(sql), null, null, null));
    return { changes: c.total_changes(this.handle) - before };
  }

  transaction(work) {
    const begun =
      (mode) =>
      (...given) => {
        const nested = this.inTransaction;
        this.run(nested ? "SAVEPOINT work" : `BEGIN ${mode}`);
        try {
          const result = work(...given);
          this.run(nested ? "RELEASE work" : "COMMIT");
          return result;
        } catch (error) {
          if (this.inTransaction) this.run(nested ? "ROLLBACK TO work; RELEASE work" : "ROLLBACK");
          throw error;
        }
      };
    return Object.assign(begun(""), { deferred: begun("DEFERRED"), immediate: begun("IMMEDIATE") });
  }

  serialize() {
    const size = new BigInt64Array(1);
    const start = c.serialize(this.handle, terminated("main"), size, 0);
    return Buffer.from(toArrayBuffer(start, 0, Number(size[0])));
  }

  loadExtension() {
    throw new Error("This build of sqlite3 does not support dynamic extension loading");
  }

  close() {
    for (const statement of this.#statements.values()) statement.finalize();
    c.close_v2(this.handle);
    this.handle = null;
  }

  [Symbol.dispose] = this.close;
}

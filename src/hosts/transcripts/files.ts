/** The ways in which hosts store a transcript: JSON Lines or one JSON document, plain or compressed, or SQLite. */
import { constants, Database } from "bun:sqlite";
import { existsSync, readFileSync, statSync } from "node:fs";
import { attempt, explainFailure, MemError } from "../../core/errors.ts";
import { decode } from "../../core/files.ts";
import { hasTooManyValues, type JsonLine, readBytes, readJsonLines } from "../../core/lines.ts";
import { isFields, parseIfJson } from "../loose.ts";

const HEAD_BYTES = 16_384;
const MAX_UNPACKED_BYTES = 1 << 30;
const MAX_DOCUMENT_BYTES = 256 << 20;

/** The file's first bytes. Empty if it is not a readable file: the code that goes on to read it reports the error. */
export function readHead(path: string): Buffer {
  return attempt(() => statSync(path).isFile() && readBytes(path, 0, HEAD_BYTES)) || Buffer.alloc(0);
}

/** Opens a read-only snapshot of another program's database. Undefined if the file is not SQLite. */
export function openSqlite(path: string): (Disposable & { db: Database; tables: string[] }) | undefined {
  const head = readHead(path);
  if (!decode(head.subarray(0, 16)).startsWith("SQLite format 3\0")) return undefined;
  // WAL mode without a WAL file means that nobody has it open. `immutable` avoids leaving -wal and -shm files behind.
  const options = head[18] === 2 && !existsSync(`${path}-wal`) ? "?immutable=1" : "";
  return explainFailure(`the database ${path} cannot be read`, () => {
    const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
    const db = new Database(Bun.pathToFileURL(path) + options, flags);
    db.run("PRAGMA busy_timeout = 30000; BEGIN");
    const tables = db.query("SELECT name FROM sqlite_master WHERE type = 'table'").values().flat().map(String);
    // Set after reading the schema, or SQLite 3.39 would refuse indexes that use JSON. Views are checked when used.
    db.run("PRAGMA trusted_schema = OFF");
    return { db, tables, [Symbol.dispose]: () => db.close() };
  });
}

function decompress(path: string): Buffer | undefined {
  const magic = readHead(path).toString("hex", 0, 4);
  if (magic !== "28b52ffd" && !magic.startsWith("1f8b")) return undefined;
  const zlib: typeof import("node:zlib") = require("node:zlib");
  const unpack = magic.startsWith("1f8b") ? zlib.gunzipSync : zlib.zstdDecompressSync;
  const failure = "it is damaged, or unpacks to more than 1 GB";
  return explainFailure(failure, () => unpack(readFileSync(path), { maxOutputLength: MAX_UNPACKED_BYTES }));
}

/** Reads JSON Lines. A file that is one JSON document gives one row, which is `{ list }` if it is an array. */
export function* readJsonRows(path: string, offset: number = 0): Generator<JsonLine> {
  const bytes = decompress(path);
  const start = decode(bytes?.subarray(0, HEAD_BYTES) ?? readHead(path));
  if (/^\s*(?:\[\s*\{|\{[ \t]*\r?\n|\{"(?:info|sessionId)":.*"messages":\[)/.test(start) && offset === 0) {
    const size = bytes?.length ?? statSync(path).size;
    if (size > MAX_DOCUMENT_BYTES) throw new MemError("a transcript that is one JSON document may have at most 256 MB");
    const text = decode(bytes ?? readFileSync(path));
    const value = hasTooManyValues(text) ? undefined : parseIfJson(text);
    if (typeof value === "object")
      return yield { row: isFields(value) ? value : { list: value }, number: 1, end: size };
  }
  yield* readJsonLines(bytes ?? path, offset);
}

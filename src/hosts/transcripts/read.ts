import { errorMessage, MemError } from "../../core/errors.ts";
import type { Draft } from "../../core/event.ts";
import type { JsonLine } from "../../core/lines.ts";
import type { TranscriptFormat } from "../host.ts";
import { asFields } from "../loose.ts";
import { openSqlite, readJsonRows } from "./files.ts";
import { TRANSCRIPT_FORMATS } from "./formats.ts";
import type { Parser } from "./parser.ts";

/** Some hosts open a transcript with many rows of bookkeeping. */
const ROWS_TO_RECOGNISE = 200;

function findDatabaseFormat(tables: string[]): TranscriptFormat | undefined {
  return TRANSCRIPT_FORMATS.find(({ database }) => database?.tables.some((name) => tables.includes(name)));
}

export function detectFormat(path: string): TranscriptFormat | undefined {
  using sqlite = openSqlite(path);
  if (sqlite) return findDatabaseFormat(sqlite.tables);
  for (const { row, number } of readJsonRows(path)) {
    const format = row && TRANSCRIPT_FORMATS.find((candidate) => candidate.recognises(asFields(row)));
    if (format || number > ROWS_TO_RECOGNISE) return format;
  }
  return undefined;
}

function* readRows(path: string, offset: number): Generator<JsonLine> {
  using sqlite = openSqlite(path);
  if (!sqlite) return yield* readJsonRows(path, offset);
  const { database } = findDatabaseFormat(sqlite.tables) ?? {};
  try {
    for (const row of database?.read(sqlite.db, sqlite.tables, path) ?? [])
      yield { row: asFields(row), number: 0, end: 0 };
  } catch (cause) {
    throw new MemError(`the database cannot be read: ${errorMessage(cause)}`, { cause });
  }
}

/** A transcript's events, each with the offset just past the row that gave it. `onSkip` is told what was left out. */
export function* readDrafts(
  path: string,
  parser: Parser,
  options: { offset?: number; onSkip?(reason: string): void } = {},
): Generator<{ draft: Draft; end: number }> {
  let last = options.offset ?? 0;
  if (last > 0) {
    // The first row names the session, so it is parsed even when reading resumes further on.
    const [header] = readJsonRows(path).take(1);
    if (header?.row) parser.read(header.row);
  }
  for (const { row, end } of readRows(path, last)) {
    last = end;
    if (!row) options.onSkip?.("malformed line");
    else for (const draft of parser.read(row)) yield { draft, end };
  }
  for (const draft of parser.finish()) yield { draft, end: last };
  for (const reason of parser.skipped) options.onSkip?.(reason);
}

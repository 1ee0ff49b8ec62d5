/** Reads claude-mem's database, JSON export and settings. Any column may be missing or of an unexpected type. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt, errorMessage, MemError } from "../../core/errors.ts";
import { expandPath, readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import { asFields, asId, asList, parseTime } from "../../hosts/loose.ts";
import { type Db, selectColumn } from "../../store/database.ts";

/** claude-mem's export is one JSON value, which has to be read whole. */
const EXPORT_BYTES = 256 << 20;
const NAMES_IN_EXPORT: Record<string, string> = {
  sdk_sessions: "sessions",
  session_summaries: "summaries",
  user_prompts: "prompts",
};

export type Row = Record<string, unknown>;

/** The rows of a table, or none if it is missing. `only` limits which columns are read, for speed. */
export type ReadTable = (table: string, only?: string[]) => Iterable<Row>;

export function readDatabase(db: Db): ReadTable {
  return function* (table, only) {
    try {
      const present = selectColumn<string>(db, "SELECT name FROM pragma_table_info(?)", table);
      const columns = only?.filter((column) => present.includes(column)) ?? ["*"];
      if (present.length > 0) yield* db.query<Row, []>(`SELECT ${["1", ...columns]} FROM ${table}`).iterate();
    } catch (cause) {
      // SQLite's own error would be taken for damage to mem's store.
      throw new MemError(`its table ${table} cannot be read: ${errorMessage(cause)}`, { cause });
    }
  };
}

export function readExport(path: string): ReadTable {
  if (statSync(path).size > EXPORT_BYTES)
    throw new MemError(`it is over the limit of ${EXPORT_BYTES >> 20} MB. Import claude-mem's database instead`);
  const file = parseObject(readText(path) ?? "");
  if (!file) throw new MemError("it is neither a database nor valid JSON. It may have been cut short");
  return (table) => asList(file[NAMES_IN_EXPORT[table] ?? table]).map(asFields);
}

/** claude-mem's settings, which old versions keep under `env`. Undefined when the file cannot be parsed. */
export function readSettings(path: string): Row | undefined {
  const file = attempt(() => asFields(Bun.JSONC.parse(readText(path)?.trim() || "{}")));
  return typeof file?.env === "object" ? { ...file.env } : file;
}

/** Where claude-mem keeps its files on this machine, if it has any. */
export function findInstalledFiles(): { database?: string; settings?: string } {
  const usual = expandPath("~/.claude-mem");
  const moved =
    process.env.CLAUDE_MEM_DATA_DIR || readString(readSettings(join(usual, "settings.json"))?.CLAUDE_MEM_DATA_DIR);
  const folders = moved ? [expandPath(moved), usual] : [usual];
  const find = (name: string): string | undefined => folders.map((folder) => join(folder, name)).find(existsSync);
  return { database: find("claude-mem.db"), settings: find("settings.json") };
}

export const readString = (value: unknown): string => asId(value).trim();

/** A list column: JSON in a string, a real list in an export that was reworked, or plain text in a very old row. */
export function readList(value: unknown): string[] {
  const list = typeof value === "string" ? (parseObject(`{"list":${value}}`) ?? { list: value }).list : value;
  return [list].flat().map(readString).filter(Boolean);
}

/** claude-mem writes each time twice: as a number in `<name>_epoch`, and as text in `<name>`. */
export function readTime(row: Row, name: string): number | undefined {
  return parseTime(row[`${name}_epoch`]) ?? parseTime(row[name]);
}

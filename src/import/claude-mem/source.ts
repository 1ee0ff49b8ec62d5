/** claude-mem's data, from its database or its JSON export. Any column may be missing or hold something unexpected. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { MemError } from "../../core/errors.ts";
import { readText } from "../../core/files.ts";
import { parseObject } from "../../core/lines.ts";
import { expandPath } from "../../core/paths.ts";
import type { ForeignTables, Row } from "./database.ts";

/** Its export is one JSON value, which has to be read whole. */
const EXPORT_BYTES = 256 << 20;

const EXPORTED: Record<string, string> = {
  sdk_sessions: "sessions",
  session_summaries: "summaries",
  user_prompts: "prompts",
};

export function readExport(path: string): ForeignTables {
  if (statSync(path).size > EXPORT_BYTES)
    throw new MemError(`it is over the limit of ${EXPORT_BYTES >> 20} MB. Import claude-mem's database instead`);
  const file = parseObject(readText(path) ?? "");
  if (!file)
    throw new MemError("it starts like a claude-mem export, but is not valid JSON. It may have been cut short");
  const list = (table: string): unknown => file[EXPORTED[table] ?? table];
  return {
    has: (table) => Array.isArray(list(table)),
    rows: (table) => [list(table) ?? []].flat().map((row) => Object(row) as Row),
    [Symbol.dispose]() {},
  };
}

/** Its settings, which old versions keep under `env`. Undefined when the file cannot be parsed. */
export function readSettings(path: string): Row | undefined {
  try {
    const file = Object(Bun.JSONC.parse(readText(path)?.trim() || "{}")) as Row;
    return typeof file.env === "object" ? { ...file.env } : file;
  } catch {
    return undefined;
  }
}

/** Where claude-mem keeps its files on this machine, if it has any. */
export function findInstalledFiles(): { database?: string; settings?: string } {
  const usual = expandPath("~/.claude-mem");
  const moved =
    process.env.CLAUDE_MEM_DATA_DIR || readString(readSettings(join(usual, "settings.json"))?.CLAUDE_MEM_DATA_DIR);
  const find = (name: string): string | undefined =>
    [...(moved ? [expandPath(moved)] : []), usual].map((folder) => join(folder, name)).find((path) => existsSync(path));
  return { database: find("claude-mem.db"), settings: find("settings.json") };
}

export function readString(value: unknown): string {
  return typeof value === "string" ? value.trim() : typeof value === "number" ? String(value) : "";
}

/** A list column: JSON in a string, a real list in an export that was reworked, or plain text in a very old row. */
export function readList(value: unknown): string[] {
  const list = typeof value === "string" ? (parseObject(`{"list":${value}}`) ?? { list: value }).list : value;
  return [list].flat().map(readString).filter(Boolean);
}

/** From the pair of columns `<name>_epoch` and `<name>`. */
export function readTime(row: Row, name: string): number | undefined {
  const epoch = Number(row[`${name}_epoch`]);
  // SQLite's own date format is in UTC without saying so.
  const written = (): number => Date.parse(readString(row[name]).replace(/^(\S+) ([\d:.]+)$/, "$1T$2Z"));
  const time = epoch > 0 ? Math.round(epoch < 1e11 ? epoch * 1000 : epoch) : written();
  return time > 0 && time < 1e14 ? time : undefined;
}

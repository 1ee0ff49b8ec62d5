/** Telling files apart by their first bytes, whatever they are called. */
import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { MemError, messageOf } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { openForeign } from "./claude-mem/database.ts";

const HEAD_BYTES = 16_384;

export type Archive = "export" | "backup" | "claude-mem database" | "claude-mem export" | "claude-mem settings";

function isReadableFile(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Empty for what is no file that can be read. Whoever then tries to read it reports why. */
function headOf(path: string): Buffer {
  if (!isReadableFile(path)) return Buffer.alloc(0);
  const [file, head] = [openSync(path, "r"), Buffer.alloc(HEAD_BYTES)];
  try {
    return head.subarray(0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

export function isWal(path: string): boolean {
  return headOf(path)[18] === 2;
}

function databaseKind(path: string): Archive | undefined {
  try {
    using tables = openForeign(path, isWal(path));
    if (tables.has("tombstones") && tables.has("memories")) return "backup";
    return tables.has("sdk_sessions") || tables.has("observations") ? "claude-mem database" : undefined;
  } catch (cause) {
    throw new MemError(`the database ${path} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/** Undefined for anything else, which may be a transcript. */
export function archiveOf(path: string): Archive | undefined {
  const text = decode(headOf(path)).trimStart();
  if (text.startsWith("SQLite format 3\0")) return databaseKind(path);
  if (/^\{[^\n]*"record": ?"header"/.test(text) && /^\{[^\n]*"format": ?"mem"/.test(text)) return "export";
  if (/^\{\s*"(exportedAt(Epoch)?|total(Observations|Sessions|Summaries|Prompts))"\s*:/.test(text))
    return "claude-mem export";
  if (/^\{[^{[]*"(observations|sessions|summaries|prompts)"\s*:\s*\[/.test(text)) return "claude-mem export";
  return /^\{[^[]*?(?<!\\)"CLAUDE_MEM_\w+"\s*:/.test(text) ? "claude-mem settings" : undefined;
}

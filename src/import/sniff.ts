/** Telling files apart by their first bytes, whatever they are called. */
import { decode } from "../core/files.ts";
import { openSqlite, readHead } from "../hosts/transcripts/files.ts";
import { isHostMemory } from "./host-memories.ts";

export type Archive =
  "host memory" | "export" | "backup" | "claude-mem database" | "claude-mem export" | "claude-mem settings";

function detectDatabase(path: string): Archive | undefined {
  using sqlite = openSqlite(path);
  const tables = new Set(sqlite?.tables);
  if (tables.has("tombstones") && tables.has("memories")) return "backup";
  return tables.has("sdk_sessions") || tables.has("observations") ? "claude-mem database" : undefined;
}

/** Undefined for anything else, which may be a transcript. */
export function detectArchive(path: string): Archive | undefined {
  if (isHostMemory(path)) return "host memory";
  const text = decode(readHead(path)).trimStart();
  if (text.startsWith("SQLite format 3\0")) return detectDatabase(path);
  if (/^\{[^\n]*"record": ?"header"/.test(text) && /^\{[^\n]*"format": ?"mem"/.test(text)) return "export";
  if (/^\{\s*"(exportedAt(Epoch)?|total(Observations|Sessions|Summaries|Prompts))"\s*:/.test(text))
    return "claude-mem export";
  if (/^\{[^{[]*"(observations|sessions|summaries|prompts)"\s*:\s*\[/.test(text)) return "claude-mem export";
  return /^\{[^[]*?(?<!\\)"CLAUDE_MEM_\w+"\s*:/.test(text) ? "claude-mem settings" : undefined;
}

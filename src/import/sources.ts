/** Which files the user means by an argument of `mem import`, and what each one is. */
import { realpathSync, statSync } from "node:fs";
import { MemError } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { expandPath } from "../core/paths.ts";
import { normaliseHost } from "../hosts/hosts.ts";
import { openSqlite, readHead } from "../hosts/transcripts/files.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { detectFormat } from "../hosts/transcripts/read.ts";
import { findInstalledFiles } from "./claude-mem/source.ts";
import { findHistory, listFiles } from "./history.ts";
import { findHostMemories, isHostMemory } from "./host-memories.ts";

const CLAUDE_MEM = "claude-mem";

export interface Source {
  path: string;
  /** The user named this very file, so failing to read it is an error and not a skip. */
  named: boolean;
  /** Undefined for a transcript. */
  archive?: Archive;
}

/** What a folder's file must be called to count as a transcript. Other JSON counts when its content shows that it is one. */
const TRANSCRIPT_NAME = /\.jsonl(?:\.gz|\.zst)?$/i;
const DOCUMENT_NAME = /\.(?:json(?:\.gz|\.zst)?|db|vscdb)$/i;

type Archive =
  "host memory" | "export" | "backup" | "claude-mem database" | "claude-mem export" | "claude-mem settings";

function detectDatabase(path: string): Archive | undefined {
  using sqlite = openSqlite(path);
  const tables = new Set(sqlite?.tables);
  if (tables.has("tombstones") && tables.has("memories")) return "backup";
  return tables.has("sdk_sessions") || tables.has("observations") ? "claude-mem database" : undefined;
}

/** By its first bytes, whatever it is called. Undefined for anything else, which may be a transcript. */
function detectArchive(path: string): Archive | undefined {
  if (isHostMemory(path)) return "host memory";
  const text = decode(readHead(path)).trimStart();
  if (text.startsWith("SQLite format 3\0")) return detectDatabase(path);
  if (/^\{[^\n]*"record": ?"header"/.test(text) && /^\{[^\n]*"format": ?"mem"/.test(text)) return "export";
  if (/^\{\s*"(exportedAt(Epoch)?|total(Observations|Sessions|Summaries|Prompts))"\s*:/.test(text))
    return "claude-mem export";
  if (/^\{[^{[]*"(observations|sessions|summaries|prompts)"\s*:\s*\[/.test(text)) return "claude-mem export";
  return /^\{[^[]*?(?<!\\)"CLAUDE_MEM_\w+"\s*:/.test(text) ? "claude-mem settings" : undefined;
}

function claudeMemSources(): Source[] {
  const { database, settings } = findInstalledFiles();
  if (!database)
    throw new MemError("claude-mem has no database in ~/.claude-mem or CLAUDE_MEM_DATA_DIR. Name the file instead");
  const rows: Source = { path: database, named: true, archive: "claude-mem database" };
  return settings ? [{ path: settings, named: true, archive: "claude-mem settings" }, rows] : [rows];
}

function isTranscript(path: string): boolean {
  try {
    return TRANSCRIPT_NAME.test(path) || (DOCUMENT_NAME.test(path) && detectFormat(path) !== undefined);
  } catch {
    // Importing it reports why it cannot be read.
    return true;
  }
}

function folderSources(folder: string): Source[] {
  const isOwn = (path: string): boolean => !/[\\/](\.git|node_modules)[\\/]/.test(path.slice(folder.length));
  const sources = listFiles(folder, "**/*")
    .filter(isOwn)
    .map((path) => ({ path, named: false, archive: detectArchive(path) }));
  // Settings that merely lie in a folder may be a stranger's.
  return sources.filter(({ path, archive }) => (archive ? archive !== "claude-mem settings" : isTranscript(path)));
}

function hostSources(host: string): Source[] {
  const transcripts = findHistory({ host }).flatMap(({ paths }) => paths);
  const memories = findHostMemories(host).map((path): Source => ({ path, named: false, archive: "host memory" }));
  return [...transcripts.map((path) => ({ path, named: false })), ...memories];
}

export function findSources(name: string): Source[] {
  const stat = statSync(expandPath(name), { throwIfNoEntry: false });
  if (name === "-" || stat?.isFIFO())
    throw new MemError("a pipe cannot be imported, since a file is read more than once. Save it to a file first");
  const path = stat && realpathSync(expandPath(name));
  if (path && !stat.isDirectory()) return [{ path, named: true, archive: detectArchive(path) }];
  if (name.toLowerCase() === CLAUDE_MEM) return claudeMemSources();
  // A folder that is called `claude` is that folder.
  const named = path ? name.toLowerCase() : normaliseHost(name);
  const folders = TRANSCRIPT_FORMATS.find(({ host }) => host === named)?.folders();
  const found = folders ? hostSources(named) : path && folderSources(path);
  if (!found) {
    const known = [...TRANSCRIPT_FORMATS.map(({ host }) => host), CLAUDE_MEM];
    throw new MemError(`"${name}" is not a file, a folder or one of ${known.join(", ")}`);
  }
  if (found.length === 0) throw new MemError(`there are no transcripts or exports in ${folders?.join(" or ") ?? path}`);
  return found;
}

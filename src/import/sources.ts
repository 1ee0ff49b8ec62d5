/** Which files the user means by an argument of `mem import`, and what each one is. */
import { realpathSync } from "node:fs";
import { MemError } from "../core/errors.ts";
import { decode, expandPath, statIfExists } from "../core/files.ts";
import { normaliseHost } from "../hosts/hosts.ts";
import { openSqlite, readHead } from "../hosts/transcripts/files.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { detectFormat } from "../hosts/transcripts/read.ts";
import { findInstalledFiles } from "./claude-mem/source.ts";
import { findHistory, listFiles } from "./history.ts";
import { findHostMemories, isHostMemory } from "./host-memories.ts";

const CLAUDE_MEM = "claude-mem";
/** In a folder, a JSON Lines file counts as a transcript by its name. Other files must also have a known format. */
const TRANSCRIPT_NAME = /\.jsonl(?:\.gz|\.zst)?$/i;
const DOCUMENT_NAME = /\.(?:json(?:\.gz|\.zst)?|db|vscdb)$/i;

type Kind = "transcript" | "host memory" | "export" | "backup" | "claude-mem" | "claude-mem settings";
/** `named` means that the user named this very file, so failing to read it is an error and not a skip. */
export type Source = { path: string; kind: Kind; named?: boolean };

/** How each kind of JSON file starts. */
const OPENINGS: [Kind, RegExp][] = [
  ["export", /^\{(?=[^\n]*"record": ?"header")[^\n]*"format": ?"mem"/],
  ["claude-mem", /^\{\s*"(exportedAt(Epoch)?|total(Observations|Sessions|Summaries|Prompts))"\s*:/],
  ["claude-mem", /^\{[^{[]*"(observations|sessions|summaries|prompts)"\s*:\s*\[/],
  ["claude-mem settings", /^\{[^[]*?(?<!\\)"CLAUDE_MEM_\w+"\s*:/],
];

/** Goes by content, except for a host's memory file. Anything unrecognised is assumed to be a transcript. */
function detectKind(path: string): Kind {
  if (isHostMemory(path)) return "host memory";
  using sqlite = openSqlite(path);
  const tables = new Set(sqlite?.tables);
  if (tables.has("tombstones") && tables.has("memories")) return "backup";
  if (tables.has("sdk_sessions") || tables.has("observations")) return "claude-mem";
  const head = decode(readHead(path)).trimStart();
  return OPENINGS.find(([, opening]) => opening.test(head))?.[0] ?? "transcript";
}

function listClaudeMemSources(): Source[] {
  const { database, settings } = findInstalledFiles();
  if (!database)
    throw new MemError("claude-mem has no database in ~/.claude-mem or CLAUDE_MEM_DATA_DIR. Name the file instead");
  const rows: Source = { path: database, kind: "claude-mem", named: true };
  return settings ? [{ path: settings, kind: "claude-mem settings" }, rows] : [rows];
}

/** Undefined for a file that is not to be imported. That includes claude-mem settings, which may be a stranger's. */
function detectKindInFolder(path: string): Kind | undefined {
  try {
    const kind = detectKind(path);
    if (kind !== "transcript") return kind === "claude-mem settings" ? undefined : kind;
    return TRANSCRIPT_NAME.test(path) || (DOCUMENT_NAME.test(path) && detectFormat(path)) ? kind : undefined;
  } catch {
    // Importing it reports why it cannot be read, and goes on with the other files.
    return "transcript";
  }
}

function listFolderSources(folder: string): Source[] {
  return listFiles(folder, "**/*").flatMap((path) => {
    const kind = !/[\\/](\.git|node_modules)[\\/]/.test(path.slice(folder.length)) && detectKindInFolder(path);
    return kind ? { path, kind } : [];
  });
}

function listHostSources(host: string): Source[] {
  const paths = [...findHistory({ host }).flatMap((history) => history.paths), ...findHostMemories(host)];
  return paths.map((path) => ({ path, kind: isHostMemory(path) ? "host memory" : "transcript" }));
}

export function findSources(name: string): Source[] {
  const stat = statIfExists(expandPath(name));
  if (name === "-" || stat?.isFIFO())
    throw new MemError("a pipe cannot be imported, since a file is read more than once. Save it to a file first");
  const path = stat && realpathSync(expandPath(name));
  if (path && !stat.isDirectory()) return [{ path, named: true, kind: detectKind(path) }];
  if (name.toLowerCase() === CLAUDE_MEM) return listClaudeMemSources();
  // An existing folder called `claude` means that folder, not the host `claude-code`.
  const named = path ? name.toLowerCase() : normaliseHost(name);
  const folders = TRANSCRIPT_FORMATS.find(({ host }) => host === named)?.folders();
  const found = folders ? listHostSources(named) : path && listFolderSources(path);
  if (!found) {
    const known = [...TRANSCRIPT_FORMATS.map(({ host }) => host), CLAUDE_MEM];
    throw new MemError(`"${name}" is not a file, a folder or one of ${known.join(", ")}`);
  }
  if (found.length === 0) throw new MemError(`there are no transcripts or exports in ${folders?.join(" or ") ?? path}`);
  return found;
}

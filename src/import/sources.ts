/** Which files the user means by an argument of `mem import`, and what each one is. */
import { realpathSync, statSync } from "node:fs";
import { MemError } from "../core/errors.ts";
import { expandPath } from "../core/paths.ts";
import { normaliseHost } from "../hosts/hosts.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { detectFormat } from "../hosts/transcripts/read.ts";
import { installedFiles } from "./claude-mem/source.ts";
import { findHistory, listFiles } from "./history.ts";
import { findHostMemories } from "./host-memories.ts";
import { type Archive, detectArchive } from "./sniff.ts";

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

function claudeMemSources(): Source[] {
  const { database, settings } = installedFiles();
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

function hostSources(host: string, since: number | undefined): Source[] {
  const transcripts = findHistory({ host, since }).flatMap(({ paths }) =>
    paths.map((path) => ({ path, named: false })),
  );
  return [
    ...transcripts,
    ...findHostMemories(host).map((path): Source => ({ path, named: false, archive: "host memory" })),
  ];
}

export function findSources(name: string, since?: number): Source[] {
  const stat = statSync(expandPath(name), { throwIfNoEntry: false });
  if (name === "-" || stat?.isFIFO())
    throw new MemError("a pipe cannot be imported, since a file is read more than once. Save it to a file first");
  const path = stat && realpathSync(expandPath(name));
  if (path && !stat.isDirectory()) return [{ path, named: true, archive: detectArchive(path) }];
  if (name.toLowerCase() === CLAUDE_MEM) return claudeMemSources();
  // A folder that is called `claude` is that folder.
  const named = path ? name.toLowerCase() : normaliseHost(name);
  const folders = TRANSCRIPT_FORMATS.find(({ host }) => host === named)?.folders();
  const found = folders ? hostSources(named, since) : path && folderSources(path);
  if (!found) {
    const known = [...TRANSCRIPT_FORMATS.map(({ host }) => host), CLAUDE_MEM];
    throw new MemError(`"${name}" is not a file, a folder or one of ${known.join(", ")}`);
  }
  if (found.length === 0 && since === undefined)
    throw new MemError(`there are no transcripts or exports in ${folders?.join(" or ") ?? path}`);
  return found;
}

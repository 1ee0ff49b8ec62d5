/** Which files the user means by an argument of `mem import`, and what each one is. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { MemError } from "../core/errors.ts";
import { expandPath } from "../core/paths.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { installedFiles } from "./claude-mem/source.ts";
import { type Archive, archiveOf } from "./sniff.ts";

const CLAUDE_MEM = "claude-mem";

export interface Source {
  path: string;
  /** The user named this very file, so failing to read it is an error and not a skip. */
  named: boolean;
  /** Undefined for a transcript. */
  archive?: Archive;
}

/** Oldest first, so that a session comes before the forks that copy it. Links to folders are not followed. */
function filesIn(folder: string, wanted: (path: string) => boolean): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(wanted)
    .map((path) => ({ path, born: statSync(path, { throwIfNoEntry: false })?.birthtimeMs ?? 0 }))
    .sort(
      (a, b) =>
        Number(a.path.includes("subagents")) - Number(b.path.includes("subagents")) ||
        a.born - b.born ||
        (a.path < b.path ? -1 : 1),
    )
    .map(({ path }) => path);
}

const isJsonLines = (path: string): boolean => /\.jsonl$/i.test(path);

export function transcriptsIn(folder: string): string[] {
  return filesIn(folder, isJsonLines);
}

function claudeMemSources(): Source[] {
  const { database, settings } = installedFiles();
  if (!database)
    throw new MemError("claude-mem has no database in ~/.claude-mem or CLAUDE_MEM_DATA_DIR. Name the file instead");
  const rows: Source = { path: database, named: true, archive: "claude-mem database" };
  return settings ? [{ path: settings, named: true, archive: "claude-mem settings" }, rows] : [rows];
}

function folderSources(folder: string): Source[] {
  const isOwn = (path: string): boolean => !/[\\/](\.git|node_modules)[\\/]/.test(path.slice(folder.length));
  const sources = filesIn(folder, isOwn).map((path) => ({ path, named: false, archive: archiveOf(path) }));
  // Settings that merely lie in a folder may be a stranger's.
  return sources.filter(({ path, archive }) => (archive ? archive !== "claude-mem settings" : isJsonLines(path)));
}

export function sourcesOf(name: string): Source[] {
  const stat = statSync(expandPath(name), { throwIfNoEntry: false });
  if (name === "-" || stat?.isFIFO())
    throw new MemError("a pipe cannot be imported, since a file is read more than once. Save it to a file first");
  const path = stat && realpathSync(expandPath(name));
  if (path && !stat.isDirectory()) return [{ path, named: true, archive: archiveOf(path) }];
  if (name.toLowerCase() === CLAUDE_MEM) return claudeMemSources();
  const folders = TRANSCRIPT_FORMATS.find(({ host }) => host === name.toLowerCase())?.folders();
  const found =
    folders?.flatMap(transcriptsIn).map((file) => ({ path: file, named: false })) ?? (path && folderSources(path));
  if (!found) {
    const known = [...TRANSCRIPT_FORMATS.map(({ host }) => host), CLAUDE_MEM];
    throw new MemError(`"${name}" is not a file, a folder or one of ${known.join(", ")}`);
  }
  if (found.length === 0)
    throw new MemError(`there are no transcripts (*.jsonl) or exports in ${folders?.join(" or ") ?? path}`);
  return found;
}

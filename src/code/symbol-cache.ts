/** The symbols of a project's files, kept in the cache folder. A file is parsed again only when its stamp changes. */
import { rmSync } from "node:fs";
import { version } from "../../package.json";
import { attempt } from "../core/errors.ts";
import { cachePath, readText, writeAtomic } from "../core/files.ts";
import { hashParts } from "../core/text.ts";
import { log } from "../log/log.ts";
import { stampFile, tryReadSource } from "./source.ts";
import { readStructure, requireLanguage } from "./structure.ts";
import type { CodeSymbol, SymbolKind } from "./symbol.ts";

/** For 20 s every file is parsed. Then, up to 40 s, only those that hold a word of the query. */
const INDEX_ALL_MS = 20_000;
const INDEX_MATCHES_MS = 40_000;
const MINIFIED_CHARS_PER_LINE = 500;
const FOLDER = "symbols";

type Row = [kind: SymbolKind, name: string, path: string, signature: string, depth: number, from: number, to: number];
/** `rows` is null for a file that cannot be searched. */
type Entry = [stamp: string, rows: Row[] | null];

export type Listed = Omit<CodeSymbol, "start" | "end"> & { file: string };

/** `skipped` counts files that are too large, minified, binary or unparsable. `pending` ones ran out of time. */
type Index = { symbols: Listed[]; skipped: number; pending: number };

function readCache(path: string): Map<string, Entry> {
  const stored = JSON.parse(readText(path) ?? "{}") as { version?: string; files: [string, Entry][] };
  return new Map(stored.version === version ? stored.files : []);
}

async function parseRows(file: string, text: string | undefined): Promise<Entry[1]> {
  if (text === undefined || text.length > (text.split("\n").length + 10) * MINIFIED_CHARS_PER_LINE) return null;
  const structure = await readStructure(text, requireLanguage(file)).catch(() => undefined);
  return structure?.symbols.map((s) => [s.kind, s.name, s.path, s.signature, s.depth, s.line, s.endLine]) ?? null;
}

export async function indexFiles(root: string, files: string[], words: string[]): Promise<Index> {
  const path = cachePath(FOLDER, `${hashParts(root)}.json`);
  // A cache that is damaged, or from another release, counts as empty.
  const cache = attempt(() => readCache(path)) ?? new Map<string, Entry>();
  const index: Index = { symbols: [], skipped: 0, pending: 0 };
  const began = performance.now();
  let changed = false;
  for (const file of files) {
    const stamp = stampFile(root, file) ?? "";
    let entry = cache.get(file);
    if (!stamp || entry?.[0] !== stamp) {
      const spent = performance.now() - began;
      if (spent > INDEX_MATCHES_MS) {
        index.pending++;
        continue;
      }
      const text = tryReadSource(root, file)?.text;
      if (spent > INDEX_ALL_MS && !words.some((word) => text?.toLowerCase().includes(word))) continue;
      entry = [stamp, await parseRows(file, text)];
      cache.set(file, entry);
      changed = true;
    }
    if (!entry[1]) index.skipped++;
    for (const [kind, name, path, signature, depth, line, endLine] of entry[1] ?? [])
      index.symbols.push({ file, kind, name, path, signature, depth, line, endLine });
  }
  try {
    const current = changed && [...cache].filter(([file, [stamp]]) => stampFile(root, file) === stamp);
    if (current) writeAtomic(path, JSON.stringify({ version, files: current }));
  } catch (error) {
    log("warn", "symbol cache", error);
  }
  return index;
}

export function dropSymbolCache(): void {
  rmSync(cachePath(FOLDER), { recursive: true, force: true });
}

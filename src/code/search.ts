import { statSync } from "node:fs";
import { UsageError } from "../core/errors.ts";
import { clip, plural, takeLines } from "../core/text.ts";
import { rankSymbols, splitQuery } from "./match.ts";
import { readSource, resolveInside } from "./source.ts";
import { requireLanguage } from "./structure.ts";
import { formatLineRange } from "./symbol.ts";
import { indexFiles, type Listed } from "./symbol-cache.ts";
import { listSourceFiles } from "./walk.ts";

const DEFAULT_RESULTS = 20;
const MAX_RESULTS = 200;
const MAX_QUERY_CHARS = 500;
const MAX_BYTES = 24_000;
const PARENT_CHARS = 80;

export interface SymbolQuery {
  query: string;
  /** A folder or file, absolute or relative to the root. By default, the whole project. */
  path?: string;
  maxResults?: number;
  /** Text that a file's path must contain, or a glob that it must match. */
  filePattern?: string;
}

function listSearchedFiles(root: string, { path = ".", filePattern = "" }: SymbolQuery): string[] {
  const place = resolveInside(root, path);
  if (!statSync(place.absolute).isDirectory()) {
    requireLanguage(readSource(root, path).path);
    return [place.path];
  }
  const glob = new Bun.Glob(`**/${filePattern}`);
  const pattern = filePattern.toLowerCase();
  return listSourceFiles(root, place.path).filter((file) => file.toLowerCase().includes(pattern) || glob.match(file));
}

function renderRow(symbol: Listed): string {
  const parent = symbol.path.slice(0, -symbol.name.length - 1);
  return `${symbol.file}:${formatLineRange(symbol)} ${symbol.signature}${parent && `  (in ${clip(parent, PARENT_CHARS)})`}`;
}

/**
 * The symbols whose names, parents or signatures match a query, best first.
 * @example await searchSymbols(root, { query: "load cart", filePattern: ".ts" })
 */
export async function searchSymbols(root: string, options: SymbolQuery): Promise<string> {
  const query = options.query.trim();
  if (!query || query.length > MAX_QUERY_CHARS)
    throw new UsageError(`the query must have 1 to ${MAX_QUERY_CHARS} characters`);

  const files = listSearchedFiles(root, options);
  const { symbols, skipped, pending } = await indexFiles(root, files, splitQuery(query));
  const matches = rankSymbols(symbols, query);
  const all = matches.slice(0, Math.min(options.maxResults ?? DEFAULT_RESULTS, MAX_RESULTS)).map(renderRow);
  const rows = takeLines(all, MAX_BYTES);
  const more = matches.length - rows.length;
  const lines = [
    `${plural(matches.length, "match", "matches")} for "${query}" in ${plural(files.length, "file")}`,
    ...rows,
    more > 0 && `${more} more. Raise the limit (to ${MAX_RESULTS}), or narrow the query or path.`,
    skipped > 0 && `Skipped ${plural(skipped, "file")}: too large, minified, secret or unreadable.`,
    pending > 0 && `No time was left for ${plural(pending, "file")}. Search again to include more.`,
  ];
  return lines.filter(Boolean).join("\n");
}

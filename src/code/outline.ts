import { UsageError } from "../core/errors.ts";
import { clip, plural, takeLines } from "../core/text.ts";
import { readSource } from "./source.ts";
import { readStructure, requireLanguage } from "./structure.ts";
import { type CodeSymbol, formatLineRange } from "./symbol.ts";

/** An outline takes at most this share of its file, within these bounds. */
const SHARE_OF_FILE = 0.15;
const MIN_BYTES = 4800;
const MAX_BYTES = 24_000;
const IMPORTS_CHARS = 240;
/** Kept free for the last line, which says what was left out. */
const NOTE_BYTES = 240;
const SHORT_NAME_CHARS = 60;

const renderRow = (symbol: CodeSymbol, label: string): string =>
  `${"  ".repeat(symbol.depth)}${formatLineRange(symbol)} ${label}`;

/** Replaces rows of `names` with their `full` signatures while there is room, the cheapest first. */
function addSignatures(names: string[], full: string[], maxBytes: number): string[] {
  const rows = [...names];
  const measureExtra = (text: string, name = ""): number => Buffer.byteLength(text) - Buffer.byteLength(name);
  const costs = full.map((text, at) => ({ at, text, bytes: measureExtra(text, names[at]) }));
  let [room, leftOut] = [maxBytes - Buffer.byteLength(names.join("\n")), rows.length];
  for (const { at, text, bytes } of costs.sort((a, b) => a.bytes - b.bytes)) {
    if (bytes > room) break;
    [rows[at], room, leftOut] = [text, room - bytes, leftOut - 1];
  }
  return [...rows, `${plural(leftOut, "signature")} left out to keep this short. Unfold a symbol to see it whole.`];
}

/** One row per symbol. To fit, it drops the longest signatures, then inner levels, then the last rows, and says so. */
function renderSymbols(symbols: CodeSymbol[], maxBytes: number): string[] {
  const fits = (rows: string[]): boolean => Buffer.byteLength(rows.join("\n")) <= maxBytes;
  const full = symbols.map((symbol) => renderRow(symbol, symbol.signature));
  if (fits(full)) return full;

  const brief = (symbol: CodeSymbol): string => renderRow(symbol, clip(symbol.name, SHORT_NAME_CHARS));
  const names = symbols.map(brief);
  if (fits(names)) return addSignatures(names, full, maxBytes);

  for (let depth = symbols.reduce((most, symbol) => Math.max(most, symbol.depth), 0); depth > 0; depth--) {
    const outer = symbols.filter((symbol) => symbol.depth < depth).map(brief);
    // For a file that is one large class, a truncated list is more useful than that class alone.
    if (outer.length * 20 < symbols.length) break;
    const hidden = plural(symbols.length - outer.length, "inner symbol");
    if (fits(outer)) return [...outer, `${hidden} left out. To list them, outline with lines set to a range above.`];
  }

  const count = takeLines(names, maxBytes).length;
  const rest = plural(symbols.length - count, "more symbol");
  return [...names.slice(0, count), `${rest}. To list them, outline with lines set to ${symbols[count]?.line}-.`];
}

export interface OutlineOptions {
  /** Only the symbols that overlap these lines: `120-400`, `120-` or `120`. */
  lines?: string;
  maxBytes?: number;
  limitMs?: number;
}

function parseLines(range: string): [from: number, to: number] {
  const [, from, dash, to] = /^(\d+)(?:(-)(\d*))?$/.exec(range.trim()) ?? [];
  if (!from || Number(to || from) < Number(from))
    throw new UsageError(`lines must be a range such as 120-400 or 120-, not "${range}"`);
  return [Number(from), dash ? Number(to || Infinity) : Number(from)];
}

/**
 * A file's signatures, nested, with their line ranges. `file` is absolute or relative to `root`.
 * @example await outline(root, "src/cart.ts")
 */
export async function outline(root: string, file: string, options: OutlineOptions = {}): Promise<string> {
  const { lines = "1-", maxBytes = MAX_BYTES, limitMs } = options;
  const [from, to] = parseLines(lines);
  const { path, text } = readSource(root, file);
  const language = requireLanguage(path);
  const { symbols, imports, damaged, hasPrivateText } = await readStructure(text, language, limitMs);
  const lineCount = text.split("\n").length - (text.endsWith("\n") || !text ? 1 : 0);
  const head = [`${path} (${language.name}, ${plural(lineCount, "line")}, ${plural(symbols.length, "symbol")})`];
  if (damaged) head.push("Some of it did not parse, so symbols may be missing.");
  if (hasPrivateText) head.push("Symbols after a <private> tag are left out. Read the file for those.");
  if (imports.length > 0) head.push(clip(`imports: ${imports.join(", ")}`, IMPORTS_CHARS));
  const share = Math.max(MIN_BYTES, Math.floor(Buffer.byteLength(text) * SHARE_OF_FILE));
  const room = Math.min(share, maxBytes) - Buffer.byteLength(head.join("\n")) - NOTE_BYTES;
  const wanted = symbols.filter(({ line, endLine }) => endLine >= from && line <= to);
  return [...head, ...renderSymbols(wanted, room)].join("\n");
}

import { MemError } from "../core/errors.ts";
import { clip, plural } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { rankSymbols, toDottedName } from "./match.ts";
import { readSource } from "./source.ts";
import { readStructure, requireLanguage } from "./structure.ts";
import { type CodeSymbol, findCommentStart, formatLineRange } from "./symbol.ts";

const MAX_CHARS = 24_000;
const MAX_NAMED = 10;

/** The symbols with this name, overloads included. Tries an exact match, then any letter case, then signatures. */
export function requireSymbols(path: string, symbols: CodeSymbol[], name: string): CodeSymbol[] {
  const wanted = toDottedName(name);
  const matchers: ((symbol: CodeSymbol) => boolean)[] = [
    (symbol) => symbol.path === wanted || symbol.name === name || symbol.path.endsWith(`.${wanted}`),
    (symbol) => `.${toDottedName(symbol.path)}`.toLowerCase().endsWith(`.${wanted.toLowerCase()}`),
    (symbol) => symbol.signature === name,
  ];
  const found = matchers.map((matcher) => symbols.filter(matcher)).find((matches) => matches.length > 0) ?? [];
  if (found.length === 0) {
    const near = rankSymbols(symbols, name);
    const names = [...new Set((near.length > 0 ? near : symbols).map((symbol) => symbol.path))].slice(0, MAX_NAMED);
    const hint = names.length > 0 ? ` It has ${names.join(", ")}; its outline lists them all.` : "";
    throw new MemError(`${path} has no symbol "${name}".${hint}`);
  }
  // A constructor has the name of its class, and is shown with it.
  const outermost: CodeSymbol[] = [];
  for (const symbol of found) if (symbol.start >= (outermost.at(-1)?.end ?? 0)) outermost.push(symbol);
  return outermost;
}

/**
 * The source of a symbol with the comment above it, scrubbed. `name` may be qualified by its parents.
 * @example await unfold(root, "src/cart.ts", "Cart.add")
 */
export async function unfold(root: string, file: string, name: string): Promise<string> {
  const { path, text } = readSource(root, file);
  const { symbols } = await readStructure(text, requireLanguage(path));
  const found = requireSymbols(path, symbols, name.trim());

  const lines = text.split("\n");
  const parts: string[] = [];
  let room = MAX_CHARS;
  for (const [i, symbol] of found.entries()) {
    const line = findCommentStart(lines, symbol);
    const raw = lines.slice(line - 1, symbol.endLine).join("\n");
    const source = scrub(raw);
    if (i > 0 && source.length > room) {
      const rest = found.slice(i).map((other) => `${other.path} ${formatLineRange(other)}`);
      parts.push(clip(`${plural(rest.length, "more match", "more matches")}, at lines: ${rest.join(", ")}`, 1000));
      break;
    }
    const notes = source === raw ? "" : ", with secrets and private text removed";
    const head = `${path}:${formatLineRange({ ...symbol, line })} ${symbol.kind} ${symbol.path}${notes}`;
    const shown = source.length > room ? clip(source, room).replace(/\n.*$/, "") : source;
    const next = Math.min(line + shown.split("\n").length, symbol.endLine);
    const cut = shown === source ? "" : `\n[Cut. Read lines ${next}-${symbol.endLine}, or unfold one of its members.]`;
    parts.push(`${head}\n${shown}${cut}`);
    room -= head.length + source.length;
  }
  return parts.join("\n\n");
}

/** Measuring, cutting, formatting and hashing text. No cut splits a surrogate pair. */

/** An estimate at four bytes per token, for display and budgets. Providers report the real count. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Text as one word of a POSIX shell's command line. */
export const quoteWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function head(text: string, chars: number): string {
  return text.slice(0, chars).replace(/[\ud800-\udbff]$/, "");
}

/** At most `maxChars`, cut between words where that loses little, with an ellipsis when cut. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const kept = head(text, Math.max(0, maxChars - 1));
  const space = kept.lastIndexOf(" ");
  return `${space > maxChars * 0.7 ? kept.slice(0, space) : kept}…`;
}

/** The leading items whose sizes add up to at most `limit`. */
export function takeWithin<Item>(items: Item[], measure: (item: Item) => number, limit: number): Item[] {
  let sum = 0;
  return items.filter((item) => {
    sum += measure(item);
    return sum <= limit;
  });
}

/** The leading lines that fit in `maxBytes`, each with its line break. */
export const takeLines = (lines: string[], maxBytes: number): string[] =>
  takeWithin(lines, (line) => Buffer.byteLength(line) + 1, maxBytes);

const CUT_MARK_CHARS = 36;

/** Cuts out the middle to fit `maxChars` (64 or more). A marker counts the characters cut, plus `cutEarlier`. */
export function headAndTail(text: string, maxChars: number, cutEarlier = 0): string {
  if (text.length <= maxChars) return text;
  const half = Math.floor((maxChars - CUT_MARK_CHARS) / 2);
  const start = head(text, half);
  const end = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, "");
  return `${start}\n[… ${cutEarlier + text.length - start.length - end.length} characters cut …]\n${end}`;
}

/** `plural(1, "event")` is "1 event"; `plural(2000, "memory", "memories")` is "2,000 memories". */
export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** Thousands separators without `Intl`, which takes milliseconds to start. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A 128-bit hash of a list of strings. Event keys and global ids are made with it, so it must never change. */
export function hashParts(...parts: string[]): string {
  return Bun.CryptoHasher.hash("sha256", parts.join("\0"), "hex").slice(0, 32);
}

/** Where text may be cut, best first. */
const BREAKS = ["\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", "，", " "];

/** The length of `window` up to its best break after the first third, or all of it if there is no such break. */
function lengthToBreak(window: string): number {
  for (const mark of BREAKS) {
    const at = window.lastIndexOf(mark);
    if (at >= window.length / 3) return at + mark.length;
  }
  return window.length - (/[\ud800-\udbff]$/.test(window) ? 1 : 0);
}

/** The text in trimmed pieces of at most `maxChars`, cut between paragraphs, else lines, sentences or words. */
export function splitIntoPieces(text: string, maxChars: number): string[] {
  const pieces: string[] = [];
  for (let from = 0; from < text.length; ) {
    const window = text.slice(from, from + maxChars);
    const length = from + maxChars >= text.length ? window.length : lengthToBreak(window);
    const piece = window.slice(0, length).trim();
    if (piece) pieces.push(piece);
    from += length;
  }
  return pieces;
}

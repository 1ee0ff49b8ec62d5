import { followsEscape, isAlphanumeric, matchAt, type Span } from "./spans.ts";
import { TOKEN_FORMATS } from "./token-formats.ts";

type Prefix = { text: string; rest: string };

const WORD = /[\w.~+/-]*/y;
/** Paths and long names mostly fail this, which saves walking through them. */
const MAY_HOLD_TOKEN = /\d|[A-Z].?[A-Z]|[a-z]{16}/;

/** Filled as pairs are met, because indexing all prefixes at once would slow every hook. */
const prefixesByPair = new Map<string, Prefix[]>();

/** The prefixes that start with two given characters. */
function listPrefixes(pair: string): Prefix[] {
  const found: Prefix[] = [];
  for (const [, prefixes, rest] of TOKEN_FORMATS) {
    const list = ` ${prefixes} `;
    for (let at = list.indexOf(` ${pair}`); at >= 0; at = list.indexOf(` ${pair}`, at + 1))
      found.push({ text: list.slice(at + 1, list.indexOf(" ", at + 1)), rest });
  }
  return found;
}

/** The end of the token that starts at `start`, or 0. */
function findTokenEnd(text: string, start: number): number {
  for (const prefix of prefixesByPair.getOrInsertComputed(text.slice(start, start + 2), listPrefixes)) {
    const from = start + prefix.text.length;
    const rest = text.startsWith(prefix.text, start) && matchAt(new RegExp(prefix.rest, "y"), text, from)?.[0];
    // Examples in documentation are filled with x or *. A dot at the end belongs to the sentence.
    if (rest && !/^[xX*]+$/.test(rest)) return from + rest.length - (rest.endsWith(".") ? 1 : 0);
  }
  return 0;
}

/** Tries each place in the long words at which a token may start: after a symbol, or after an escape such as `\u003d`. */
export function findTokens(text: string, longWords: number[]): Span[] {
  const spans: Span[] = [];
  for (const start of longWords) {
    const word = matchAt(WORD, text, start)?.[0] ?? "";
    if (!MAY_HOLD_TOKEN.test(word)) continue;
    for (let at = Math.max(start, spans.at(-1)?.[1] ?? 0); at < start + word.length - 1; at++) {
      const mayStart = !isAlphanumeric(text.charCodeAt(at - 1)) || (at <= start + 5 && followsEscape(text, at));
      const end = mayStart ? findTokenEnd(text, at) : 0;
      if (!end) continue;
      spans.push([at, end]);
      at = end - 1;
    }
  }
  return spans;
}

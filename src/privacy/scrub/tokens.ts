import { followsEscape, isAlphanumeric, matchAt, type Span } from "./spans.ts";
import { TOKEN_FORMATS, type TokenFormat } from "./token-formats.ts";

type Prefix = { text: string; format: TokenFormat; rest?: RegExp };

const WORD = /[\w.~+/-]*/y;
/** Paths and long names mostly fail this, which saves walking through them. */
const UNUSUAL = /\d|[A-Z].?[A-Z]|[a-z]{16}/;

const byPair = new Map<number, Prefix[]>();

/** The prefixes that open with the two characters at `index`. Indexing them all at once would slow every hook. */
function prefixesAt(text: string, index: number): Prefix[] {
  const code = text.charCodeAt(index) * 65536 + text.charCodeAt(index + 1);
  let found = byPair.get(code);
  if (found) return found;
  found = [];
  const pair = text.slice(index, index + 2);
  for (const format of TOKEN_FORMATS) {
    const list = ` ${format[1]} `;
    for (let at = list.indexOf(` ${pair}`); at >= 0; at = list.indexOf(` ${pair}`, at + 1))
      found.push({ text: list.slice(at + 1, list.indexOf(" ", at + 1)), format });
  }
  byPair.set(code, found);
  return found;
}

/** The end of the token that starts at `start`, or 0. */
function tokenEnd(text: string, start: number): number {
  for (const prefix of prefixesAt(text, start)) {
    if (!text.startsWith(prefix.text, start)) continue;
    prefix.rest ??= new RegExp(prefix.format[2], "y");
    const rest = matchAt(prefix.rest, text, start + prefix.text.length)?.[0];
    // An example fills the format with one letter.
    if (rest && !/^[xX*]+$/.test(rest)) return prefix.rest.lastIndex - (rest.endsWith(".") ? 1 : 0);
  }
  return 0;
}

export function findTokens(text: string, longWords: number[]): Span[] {
  const spans: Span[] = [];
  let at = 0;
  for (const start of longWords) {
    const word = matchAt(WORD, text, start)?.[0] ?? "";
    if (!UNUSUAL.test(word)) continue;
    let opens = true;
    for (at = Math.max(at, start); at < start + word.length - 1; at++) {
      // An escape reaches at most five characters into the run: `u003d`.
      const end: number = opens || (at <= start + 5 && followsEscape(text, at)) ? tokenEnd(text, at) : 0;
      if (end) {
        spans.push([at, end]);
        at = end - 1;
      }
      opens = !isAlphanumeric(text.charCodeAt(at));
    }
  }
  return spans;
}

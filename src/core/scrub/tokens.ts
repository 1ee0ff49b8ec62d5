import { followsEscape, isAlphanumeric, matchAt, type Span } from "./spans.ts";
import { ALPHABETS, TOKEN_FORMATS, type TokenFormat } from "./token-formats.ts";

interface Prefix {
  text: string;
  format: TokenFormat;
  rest?: RegExp;
}

/** Every token opens with a run like this, and little else in ordinary text does. */
const LONG_WORD = /[\w.~+/-]{16}[\w.~+/-]*/g;

let prefixes: Map<number, Prefix[]> | undefined;

function pairAt(text: string, index: number): number {
  return text.charCodeAt(index) * 128 + text.charCodeAt(index + 1);
}

function indexPrefixes(): Map<number, Prefix[]> {
  const index = new Map<number, Prefix[]>();
  for (const format of TOKEN_FORMATS) {
    for (const text of format[1].split(" ")) {
      const pair = pairAt(text, 0);
      const alike = index.get(pair);
      if (alike) alike.push({ text, format });
      else index.set(pair, [{ text, format }]);
    }
  }
  return index;
}

function compile(format: TokenFormat): RegExp {
  if (format.length === 3) return new RegExp(format[2], "y");
  const alphabet = ALPHABETS[format[2]];
  return new RegExp(`${alphabet}{${format[3]}}${alphabet}*`, "y");
}

/** The end of the token that starts at `start`, or 0. */
function tokenEnd(text: string, start: number, candidates: Prefix[]): number {
  for (const prefix of candidates) {
    if (!text.startsWith(prefix.text, start)) continue;
    prefix.rest ??= compile(prefix.format);
    const rest = matchAt(prefix.rest, text, start + prefix.text.length)?.[0];
    if (rest) return prefix.rest.lastIndex - (rest.endsWith(".") ? 1 : 0);
  }
  return 0;
}

export function findTokens(text: string): Span[] {
  const spans: Span[] = [];
  let at = 0;
  for (let word = matchAt(LONG_WORD, text, 0); word; word = matchAt(LONG_WORD, text, at)) {
    prefixes ??= indexPrefixes();
    const stop = LONG_WORD.lastIndex;
    let opens = true;
    for (at = word.index; at < stop; at++) {
      // An escape is at most five characters into the run: `u003d`.
      const candidates = opens || at <= word.index + 5 ? prefixes.get(pairAt(text, at)) : undefined;
      const end: number = candidates && (opens || followsEscape(text, at)) ? tokenEnd(text, at, candidates) : 0;
      if (end) {
        spans.push([at, end]);
        at = end - 1;
      }
      opens = !isAlphanumeric(text.charCodeAt(at));
    }
  }
  return spans;
}

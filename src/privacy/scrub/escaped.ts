/** Text inside a JSON string, where line breaks and quotes are escaped, is searched as the text that it stands for. */
import type { Span } from "./spans.ts";

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\", "/": "/" };

function findUnescaped(text: string, [start, end]: Span, find: (text: string) => Span[]): Span[] {
  const origins: number[] = [];
  let plain = "";
  for (let at = start; at < end; at++) {
    origins.push(at);
    const meant = text[at] === "\\" ? ESCAPES[text[at + 1] ?? ""] : undefined;
    plain += meant ?? text[at];
    if (meant) at++;
  }
  return plain.length < end - start ? find(plain).map(([from, to]) => [origins[from] ?? end, origins[to] ?? end]) : [];
}

/** Searches each quoted string that holds an escape and one of the positions, which are in order. */
export function findInStrings(text: string, positions: number[], find: (text: string) => Span[]): Span[] {
  const spans: Span[] = [];
  if (positions.length === 0 || !text.includes("\\")) return spans;
  let end = 0;
  for (const position of positions) {
    if (position < end) continue;
    let start = position;
    while (start > end && text[start - 1] !== "\n" && (text[start - 1] !== '"' || text[start - 2] === "\\")) start--;
    end = position;
    while (end < text.length && text[end] !== '"' && text[end] !== "\n") end += text[end] === "\\" ? 2 : 1;
    end = Math.min(end, text.length);
    if (text[start - 1] !== '"' || !text.slice(start, end).includes("\\")) continue;
    for (const span of findUnescaped(text, [start, end], find)) spans.push(span);
  }
  return spans;
}

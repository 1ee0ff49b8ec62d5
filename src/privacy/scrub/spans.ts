export const REDACTED = "[redacted]";
const LOOK_BACK_CHARS = 160;

/** Where a secret lies in a text. The end is exclusive. */
export type Span = [start: number, end: number];

type Accept = (value: string) => boolean;

/** For each match of a pattern with the flags `dg`, its last group that took part, or else the whole match. */
export function findMatches(text: string, pattern: RegExp, accept?: Accept): Span[] {
  const spans: Span[] = [];
  for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) {
    const span = match.indices?.findLast((group) => group !== undefined);
    if (span && (!accept || accept(text.slice(...span)))) spans.push(span);
  }
  return spans;
}

/** As `findMatches`, but only inside the `outer` spans. Positions are in the whole text. */
export function findMatchesIn(text: string, outer: Span[], pattern: RegExp, accept?: Accept): Span[] {
  const spans: Span[] = [];
  for (const [from, to] of outer)
    for (const [start, end] of findMatches(text.slice(from, to), pattern, accept))
      spans.push([from + start, from + end]);
  return spans;
}

/** Each line of a span without its indentation, so that redacting keeps the shape of the text. */
export const splitLines = (text: string, span: Span): Span[] => findMatchesIn(text, [span], /\S[^\r\n]*/dg);

/** The text of the line before `index`, limited to its last `LOOK_BACK_CHARS` characters. */
export function lineBefore(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - LOOK_BACK_CHARS), index);
  return before.slice(before.lastIndexOf("\n") + 1);
}

/** What a sticky pattern matches at a position, or a global one from there on. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Replaces each span with `REDACTED`. Spans that overlap or touch are replaced as one. */
export function redact(text: string, spans: Span[]): string {
  let result = "";
  let done = -1;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= end) continue;
    if (start > done) result += text.slice(Math.max(done, 0), start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(Math.max(done, 0));
}

export function isAlphanumeric(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57);
}

/** Whether the character before `index` ends an escape (`\n`, `%3D`, `\u003d`, a colour code), and is not text. */
export function followsEscape(text: string, index: number): boolean {
  if (text[index - 2] === "\\") return "nrt".includes(text[index - 1] as string);
  if (text[index - 3] === "%" || (text[index - 6] === "\\" && text[index - 5] === "u")) return true;
  if (text[index - 1] !== "m" && text[index - 1] !== "K") return false;
  let at = index - 2;
  while (at > index - 20 && "0123456789;".includes(text[at] as string)) at--;
  return text[at] === "[" && (text[at - 1] === "\x1b" || text[at - 2] === "1");
}

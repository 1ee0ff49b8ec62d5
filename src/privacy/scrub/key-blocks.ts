/** Private keys in PEM, OpenSSH, PGP and PuTTY form. Either end may be cut off, and lines may carry a prefix. */
import { findMatchesIn, matchAt, REDACTED, type Span } from "./spans.ts";

/** One line of key material: a break (real, escaped or flattened to a space), any prefix, then base64. */
const BODY_LINE =
  /(?:[\s"'`,+>#*|→-]|\\{1,4}[nrt"]|\/\/ |\d{1,6}[\t→:|-]|\d{1,6} |[\w./-]{1,120}[:-]\d{1,6}[:-]){0,60}(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,100}|([A-Za-z\d+/=][\w+/=]*(?:\\\/[\w+/=]*){0,20}))/dy;

function findLinesAfter(text: string, from: number): Span[] {
  const spans: Span[] = [];
  for (let line = matchAt(BODY_LINE, text, from); line; line = BODY_LINE.exec(text)) {
    const span = line.indices?.[1];
    if (!span) continue;
    const short = span[1] - span[0] < 16;
    if (text.startsWith("-----", span[0] - 5) && text.startsWith("END", span[0])) break;
    // Only a key's last line is short. A short run that more words follow is prose.
    if (short && !/^(?:$|\\+[nr]|["'\r\n]| ?-----)/.test(text.slice(span[1], span[1] + 8))) break;
    spans.push(span);
    if (short && !/^\s+=/.test(text.slice(span[1], span[1] + 4))) break;
  }
  return spans;
}

/** The key after a BEGIN marker. Any word before the END marker counts, except in code that mentions both markers. */
function findBody(text: string, from: number): Span[] {
  const spans = findLinesAfter(text, from);
  const done = spans.at(-1)?.[1] ?? from;
  const rest = matchAt(/[^(){};]{0,8000}?(?=-----(?:(END)|BEGIN))/y, text, done);
  if (!rest?.[1] || rest[0].includes(REDACTED)) return spans;
  const isWord = (match: string): boolean => !/^\\|^\d+$/.test(match);
  return spans.concat(findMatchesIn(text, [[done, done + rest[0].length]], /\\+[nr]|[A-Za-z\d][\w+/=-]*/dg, isWord));
}

/** The lines of base64 that lead up to an end marker. */
function findLinesBefore(text: string, from: number, marker: number): Span[] {
  const spans: Span[] = [];
  const runs = findMatchesIn(text, [[from, marker]], /\\[nr]|[A-Za-z\d+/=]+/dg, (run) => run[0] !== "\\");
  for (const [start, end] of runs.reverse()) {
    if ((spans.at(-1)?.[0] ?? marker) - end > 40) break;
    const isLastLine = spans.length === 0 && !/^\d+$/.test(text.slice(start, end));
    if (end - start >= 40 || isLastLine) spans.push([start, end]);
  }
  return spans.some(([start, end]) => end - start >= 40) ? spans : [];
}

export function findKeyBlocks(text: string): Span[] {
  const found: Span[][] = [];
  const markers = /(?:BEGIN|(END)) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+/g;
  let from = 0;
  for (let marker = markers.exec(text); marker; marker = markers.exec(text)) {
    const spans = marker[1] ? findLinesBefore(text, from, marker.index) : findBody(text, markers.lastIndex);
    found.push(spans);
    from = markers.lastIndex = Math.max(markers.lastIndex, spans.at(-1)?.[1] ?? 0);
  }
  return found.flat();
}

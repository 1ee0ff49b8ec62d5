/**
 * Every hook is a fresh process, where compiling a pattern costs more than running it. So one pass looks for hints,
 * short texts such as `pass` or `://`, and only the patterns that they call for are compiled. The common path also
 * avoids `flat`, `flatMap` and `matchAll`, whose first use costs as much as that pass.
 */
import { findNamedSecrets, NAME_HINTS } from "./named.ts";
import { withoutPrivateSpans } from "./private.ts";
import { RULES } from "./rules.ts";
import { createScanner, type Scan } from "./scanner.ts";
import { REDACTED, redact, type Span } from "./spans.ts";
import { findTokens } from "./token-formats.ts";

export { hasPrivateSpan } from "./private.ts";

const MAX_PASSES = 8;
const PRIVATE_HINT = "private";

let scan: ((text: string) => Scan) | undefined;

function findHints(text: string): Scan {
  scan ??= createScanner([PRIVATE_HINT].concat(NAME_HINTS, ...RULES.map((rule) => rule.hints)));
  return scan(text);
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\", "/": "/" };

/** The secrets in the text that a JSON string stands for, at their positions in the escaped text. */
function findUnescaped(text: string, [start, end]: Span): Span[] {
  const origins: number[] = [];
  let plain = "";
  for (let at = start; at < end; at++) {
    origins.push(at);
    const unescaped = text[at] === "\\" ? ESCAPES[text[at + 1] ?? ""] : undefined;
    plain += unescaped ?? text[at];
    if (unescaped) at++;
  }
  if (plain.length === end - start) return [];
  return findSecrets(plain).map(([from, to]) => [origins[from] ?? end, origins[to] ?? end]);
}

/** Unescapes and searches each JSON string that holds one of the positions, which are in order. */
function findInStrings(text: string, positions: number[]): Span[] {
  const spans: Span[] = [];
  let end = 0;
  for (const position of text.includes("\\") ? positions : []) {
    if (position < end) continue;
    let start = position;
    while (start > end && text[start - 1] !== "\n" && (text[start - 1] !== '"' || text[start - 2] === "\\")) start--;
    end = position;
    while (end < text.length && text[end] !== '"' && text[end] !== "\n") end += text[end] === "\\" ? 2 : 1;
    if (text[start - 1] !== '"' || !text.slice(start, end).includes("\\")) continue;
    for (const span of findUnescaped(text, [start, Math.min(end, text.length)])) spans.push(span);
  }
  return spans;
}

function findSecrets(text: string, { longWords, hits }: Scan = findHints(text)): Span[] {
  let spans = findTokens(text, longWords);
  const names: number[] = [];
  const ruleHints: string[] = [];
  for (const { hint, index } of hits) {
    if (NAME_HINTS.includes(hint)) names.push(index);
    else if (!ruleHints.includes(hint)) ruleHints.push(hint);
  }
  for (const rule of ruleHints.length > 0 ? RULES : [])
    if (rule.hints.some((hint) => ruleHints.includes(hint))) spans = spans.concat(rule.find(text));
  return names.length > 0 ? spans.concat(findNamedSecrets(text, names), findInStrings(text, names)) : spans;
}

export interface Scrubbed {
  text: string;
  /** The values that were replaced. */
  secrets: string[];
}

/** As `scrub`, and also returns what was taken out. */
export function scrubAndReport(raw: string): Scrubbed {
  const secrets: string[] = [];
  let text = raw;
  // Removing text can join its neighbours into a new tag or secret. Only crafted text needs more passes than these.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const found = findHints(text);
    const visible = found.hits.some(({ hint }) => hint === PRIVATE_HINT) ? withoutPrivateSpans(text) : text;
    const spans = visible === text ? findSecrets(text, found) : [];
    for (const span of spans) secrets.push(text.slice(...span));
    const next = spans.length > 0 ? redact(text, spans) : visible;
    if (next === text) return { text, secrets };
    text = next;
  }
  return { text: REDACTED, secrets };
}

/**
 * Removes `<private>` spans and replaces secrets. Linear in the text's length, and idempotent.
 * `scrub("DB_PASSWORD=hunter2 PORT=3000")` is `"DB_PASSWORD=[redacted] PORT=3000"`.
 */
export function scrub(text: string): string {
  return scrubAndReport(text).text;
}

/** Where a value ends: quoted, bare, or a YAML block. */
import type { Suspicion } from "./names.ts";
import { findMatchesIn, isAlphanumeric, lineBefore, matchAt, type Span, splitLines } from "./spans.ts";
import { isCode, isSecret, isWords } from "./values.ts";

/** A value is judged by its start, which keeps the time linear when one line holds many names. */
export const JUDGED_CHARS = 160;

/** A suspicious name, and where it stands in the text. */
export type Name = { text: string; start: number; end: number; suspicion: Suspicion };

/** The index of the closing quote, or -1. `quote` has backslashes in front when the text is itself inside a string. */
function findClosingQuote(text: string, from: number, quote: string): number {
  const mark = quote.at(-1) as string;
  const depth = quote.indexOf(mark);
  for (let at = text.indexOf(mark, from); at >= 0; at = text.indexOf(mark, at + 1)) {
    let slashes = 0;
    while (text[at - 1 - slashes] === "\\") slashes++;
    if (slashes % (2 * depth + 2) !== depth || !text.startsWith(quote, at - depth)) continue;
    // YAML and SQL escape a quote by doubling it.
    if (quote !== "'" || text[at + 1] !== "'") return at - depth;
    at++;
  }
  return -1;
}

/** An enum's member or a form's label: `RefreshToken = "refresh_token"`. */
function repeatsName(value: string, name: Name): boolean {
  return value.toLowerCase().replace(/[ _-]/g, "") === name.text.toLowerCase().replace(/[ _-]/g, "");
}

function findQuoted(text: string, at: number, quote: string, name: Name): Span[] {
  const start = at + quote.length;
  const head = text.slice(start, start + JUDGED_CHARS);
  const length = findClosingQuote(head, 0, quote);
  // In `print("password: ", x)` the quote closes a string.
  const closes = !isAlphanumeric(head.charCodeAt(0)) && lineBefore(text, at).split(quote).length % 2 === 0;
  const value = head.slice(0, length < 0 ? undefined : length).trim();
  if (closes || repeatsName(value, name) || !isSecret(value.split("\n")[0] as string, name.suspicion)) return [];
  const end = findClosingQuote(text, start, quote);
  return splitLines(text, [start, end < 0 ? start + (matchAt(/[^\r\n]*/y, text, start)?.[0].length ?? 0) : end]);
}

/** The length of an unquoted value. A password may hold any punctuation, so it ends only where other syntax starts. */
export function measureUnquoted(rest: string): number {
  const end = /\s|\\{1,8}[nr]|\):|\\{0,7}["'`](?![A-Za-z\d])|&&|[&;,][\w ]{1,30}=|<\/|[,;)\]}]{1,4}(?:[\s"'`\\]|$)|$/;
  return rest.search(end);
}

function findUnquoted(text: string, start: number, name: Name, syntax: "shell" | "field"): Span[] {
  const head = text.slice(start, start + JUDGED_CHARS);
  const length = measureUnquoted(head);
  const value = head.slice(0, length);
  if (!isSecret(value, name.suspicion)) return [];
  const next = head.slice(length);
  const variable =
    syntax === "shell" &&
    (name.text === name.text.toUpperCase() || name.text[0] === "-" || "?&;".includes(text[name.start - 1] ?? " "));
  // `self.api_key = api_key` copies a variable, while `api_key: my_secret_key` is a setting.
  const copied =
    text.startsWith("= ", start - 2) &&
    (/^(?:self|this)\./.test(name.text) ? isWords(value) : /^[a-z_]*(?:passwd|password|token|key|secret)$/.test(value));
  if (!variable && (copied || isCode(value, next))) return [];
  if (syntax === "field" && /^ [^\s#]/.test(next)) {
    // More words follow: a passphrase if the field has the line to itself, else a sentence.
    const field = name.suspicion === "sure" && /^[\s\d+→-]*$/.test(lineBefore(text, name.start));
    const phrase = field ? /^[^\r\n#=(){}|,;`]*(?=$|[\r\n]| #)/.exec(head)?.[0] : undefined;
    if (phrase && isSecret(phrase, "sure") && !/^[A-Z].*\.$/.test(phrase)) return [[start, start + phrase.length]];
    if (isWords(value)) return [];
  }
  return [[start, start + (length < JUDGED_CHARS ? length : measureUnquoted(text.slice(start)))]];
}

/** A YAML block scalar: the lines that are indented further than its name. */
function findInBlock(text: string, from: number, name: Name): Span[] {
  const indent = lineBefore(text, name.start).length;
  const spans: Span[] = [];
  const line = /\r?\n((?:[+-]| *\d+[\t→])?[ \t]*)([^\r\n]*)/y;
  for (let found = matchAt(line, text, from); found; found = line.exec(text)) {
    const [, margin = "", content = ""] = found;
    if (!content) continue;
    const inDoubt = spans.length === 0 && name.suspicion === "possible";
    if (margin.length <= indent || (inDoubt && !isSecret(content.slice(0, JUDGED_CHARS), "possible"))) break;
    spans.push([line.lastIndex - content.length, line.lastIndex]);
  }
  return spans;
}

function findInList(text: string, at: number, name: Name): Span[] {
  const items = matchAt(/\[(?:\s{0,80}["'][^"'\n]{0,999}["'],?){1,100}/y, text, at)?.[0] ?? "";
  return findMatchesIn(text, [[at, at + items.length]], /["']([^"']*)["']/dg, (item) => isSecret(item, name.suspicion));
}

/** The secret that starts at `at`, if any. An unquoted value is literal in `shell`, but may be code in a `field`. */
export function findValueAt(text: string, at: number, name: Name, syntax: "shell" | "field" = "field"): Span[] {
  if (text[at] === "[") return findInList(text, at, name);
  const wrapper = text[at] === "S" && matchAt(/(?:String::from|Secret(?:String)?::(?:new|from))\((?=\\*")/y, text, at);
  if (wrapper) return findValueAt(text, at + wrapper[0].length, name, syntax);
  const opener = matchAt(/[bru]?("""|'''|\\{0,7}["'`])|[|>][+\d-]{0,2}(?=\r?\n)/y, text, at);
  if (!opener) return findUnquoted(text, at, name, syntax);
  const [whole, quote] = opener;
  if (quote) return findQuoted(text, at + whole.length - quote.length, quote, name);
  return findInBlock(text, at + whole.length, name);
}

/** Secrets that are recognised by a name: of a variable, field, header, flag or table column, or of their file. */
import { findInSentence, findValue } from "./assignments.ts";
import { findCredentialText, introducesContent, isCredentialFile } from "./credential-files.ts";
import type { Name } from "./literals.ts";
import { isInList, judgeName } from "./names.ts";
import { followsEscape, isAlphanumeric, lineBefore, matchAt, type Span } from "./spans.ts";
import { isCode, isSecret } from "./values.ts";

/** Every name that `judgeName` suspects holds one of these, and so do the paths of credential files in text form. */
const HINTS =
  "pass pwd _pw pw: pw= -pw secret token key auth cred cookie sessionid sessid salt _pat mnemonic psk" +
  " .env .npmrc .netrc .pypirc .tfvars .vars .pem .cnf .ssh/ .kube/ .docker/ .mem/";
export const NAME_HINTS = HINTS.split(" ").concat("pw ");
const NAME_CHARS = 80;
const KEY_KINDS = ["api", "secret", "access", "private", "license"];

/** A letter, a digit, `_`, `-` or `.`. */
const isNamePart = (code: number): boolean => isAlphanumeric(code) || code === 95 || code === 45 || code === 46;

function findNameAround(text: string, index: number): Span {
  let [start, end] = [index, index];
  while (start > index - NAME_CHARS && isNamePart(text.charCodeAt(start - 1)) && !followsEscape(text, start)) start--;
  while (end < index + NAME_CHARS && isNamePart(text.charCodeAt(end))) end++;
  // People write "API key" as two words.
  if (end - start === 3 && text[start - 1] === " " && text.slice(start, end).toLowerCase() === "key") {
    const before = text.slice(Math.max(0, start - 9), start - 1).toLowerCase();
    const kind = KEY_KINDS.find((word) => before.endsWith(word));
    if (kind) start -= kind.length + 1;
  }
  return [start, end];
}

function opensCredentialFile(text: string, start: number, end: number): boolean {
  const from = text[start - 1] === "/" ? findNameAround(text, start - 1)[0] : start;
  const path = text.slice(from, text[end] === "/" ? findNameAround(text, end + 1)[1] : end);
  return path.includes(".") && introducesContent(text, from) && isCredentialFile(path);
}

/** `hints` are the positions of `NAME_HINTS` in the text, in order. */
export function findNamedSecrets(text: string, hints: number[]): Span[] {
  const spans: Span[] = [];
  let hasCredentialFile = false;
  let done = 0;
  for (const index of hints) {
    if (index < done) continue;
    const [start, end] = findNameAround(text, index);
    const word = text.slice(start, end);
    // Most hints are in names that get no value. The next character shows that, which saves judging the name.
    const suspicion = "=: \r\n\t\"'`\\<>]*?(%,;|)".includes(text[end] ?? "\n") ? judgeName(word) : undefined;
    const name = suspicion && { text: word, start, end, suspicion };
    const column = name && findColumn(text, name);
    const value = name && !column ? findValue(text, name) : [];
    const inProse = value.length === 0 && (name ?? isInList(" key key. token. password. secret. ", word.toLowerCase()));
    for (const span of column ?? (inProse ? findInSentence(text, start, end) : value)) spans.push(span);
    hasCredentialFile ||= opensCredentialFile(text, start, end);
    done = value.at(-1)?.[1] ?? end;
  }
  return hasCredentialFile ? spans.concat(findCredentialText(text)) : spans;
}

/** A row of headings: short labels with one kind of separator between them. */
const HEADINGS = /^[ |│]*"?[A-Za-z][\w .-]{0,30}"?(?:(?:[,;\t]|[|│] ?| {2})"?[A-Za-z#][\w .-]{0,40}"?){1,40} ?[|│]?$/;

const isHeadings = (line: string): boolean => !/\d/.test(line) && HEADINGS.test(line);

/** The secrets in a CSV, Markdown or printed table's column. Undefined if `name` heads no column, or it has none. */
function findColumn(text: string, name: Name): Span[] | undefined {
  const before = lineBefore(text, name.start);
  const edges = before.slice(-2) + text.slice(name.end, name.end + 2);
  const separator = ["|", "│", "\t", ",", ";", "  "].find((own) => edges.includes(own));
  const rest = separator && matchAt(/[^\r\n]{0,300}(?=\r?\n)/y, text, name.end)?.[0];
  if (!separator || rest === undefined || !isHeadings(before + name.text + rest)) return undefined;
  const split = (line: string): string[] =>
    separator === "  "
      ? line.trim().split(/ {2,}/)
      : line.split(new RegExp(`[${separator}](?=(?:[^"]*"[^"]*")*[^"]*$)`));
  const headings = split(before + name.text + rest);
  const column = split(`${before}x`).length - 1;
  const spans: Span[] = [];
  const row = /\r?\n([^\r\n]{1,2000})/y;
  for (let found = matchAt(row, text, name.end + rest.length); found; found = row.exec(text)) {
    const line = found[1] as string;
    if (/^[\s|:+─┼├┤=-]+$/.test(line)) continue;
    const cells = split(line);
    const value = (cells[column] ?? "").trim().replace(/^["`](.*)["`]$/, "$1");
    // Another row of headings starts another table, which also keeps the time linear.
    if (cells.length !== headings.length || (isHeadings(line) && judgeName(value))) break;
    const suspicion =
      name.suspicion === "sure" && !(separator === "," && /^[a-z]{6,}$/.test(value)) ? "likely" : name.suspicion;
    const start = found.index + found[0].indexOf(value, cells.slice(0, column).join(separator).length);
    if (isSecret(value, suspicion) && !isCode(value, "")) spans.push([start, start + value.length]);
  }
  return spans.length > 0 ? spans : undefined;
}

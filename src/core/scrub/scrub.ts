/**
 * Every hook is a fresh process, where compiling a pattern costs more than running it. So one pass looks for hints,
 * and only what they call for is compiled.
 */
import { findValue } from "./assignments.ts";
import { isCredentialFile } from "./credential-files.ts";
import { FILE_HINTS, findCredentialText } from "./credential-text.ts";
import { NAME_HINTS, suspicionOf } from "./names.ts";
import { withoutPrivateSpans } from "./private.ts";
import { RULES } from "./rules.ts";
import { followsEscape, isAlphanumeric, matchAt, REDACTED, redact, type Span } from "./spans.ts";
import { findTokens } from "./tokens.ts";

export { hasPrivateSpan } from "./private.ts";

const NAME_CHARS = 80;
const KEY_KINDS = ["api", "secret", "access", "private", "license"];
const MAX_PASSES = 8;

let hints: RegExp | undefined;

function compileHints(): RegExp {
  const triggers = new Set(RULES.flatMap((rule) => rule.triggers));
  const literals = [...triggers].map((trigger) => RegExp.escape(trigger)).join("|");
  return new RegExp(`(${literals})|${NAME_HINTS}|${FILE_HINTS}`, "gi");
}

function isNamePart(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return isAlphanumeric(code) || code === 95 || code === 45 || code === 46;
}

function nameAround(text: string, index: number): Span {
  let start = index;
  let end = index;
  while (start > index - NAME_CHARS && isNamePart(text, start - 1) && !followsEscape(text, start)) start--;
  while (end < index + NAME_CHARS && isNamePart(text, end)) end++;
  // People write "API key" as two words.
  if (end - start === 3 && text[start - 1] === " " && text.slice(start, end).toLowerCase() === "key") {
    const before = text.slice(Math.max(0, start - 9), start - 1).toLowerCase();
    const kind = KEY_KINDS.find((word) => before.endsWith(word));
    if (kind) start -= kind.length + 1;
  }
  return [start, end];
}

function namesCredentialFile(text: string, start: number, end: number): boolean {
  const [folder] = text[start - 1] === "/" ? nameAround(text, start - 1) : [start];
  const [, last] = text[end] === "/" ? nameAround(text, end + 1) : [0, end];
  const path = text.slice(folder, last);
  return path.includes(".") && isCredentialFile(path);
}

function withoutSecrets(text: string): string {
  hints ??= compileHints();
  const found: Span[][] = [];
  const triggers = new Set<string>();
  let credentialFile = false;
  let from = 0;
  for (let hint = matchAt(hints, text, 0); hint; hint = matchAt(hints, text, from)) {
    from = hint.index + 1;
    if (hint[1]) {
      triggers.add(hint[1].toLowerCase());
      continue;
    }
    const [start, end] = nameAround(text, hint.index);
    const name = text.slice(start, end);
    const suspicion = suspicionOf(name);
    const spans = suspicion ? findValue(text, { text: name, start, end, suspicion }) : [];
    if (spans.length > 0) found.push(spans);
    credentialFile ||= namesCredentialFile(text, start, end);
    from = Math.max(from, spans.at(-1)?.[1] ?? end);
  }
  for (const rule of triggers.size > 0 ? RULES : []) {
    if (rule.triggers.some((trigger) => triggers.has(trigger))) found.push(rule.find(text));
  }
  if (credentialFile) found.push(findCredentialText(text));
  found.push(findTokens(text));
  return redact(text, found.flat());
}

/**
 * Removes `<private>` spans and replaces secrets. Linear in the text's length, and idempotent.
 * `scrub("DB_PASSWORD=hunter2 PORT=3000")` is `"DB_PASSWORD=[redacted] PORT=3000"`.
 */
export function scrub(text: string): string {
  // Taking something out can join its neighbours into a new tag or secret. Only crafted text does so again and again.
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = withoutSecrets(withoutPrivateSpans(current));
    if (next === current) return current;
    current = next;
  }
  return REDACTED;
}

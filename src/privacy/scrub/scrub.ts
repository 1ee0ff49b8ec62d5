/**
 * Every hook is a fresh process, where compiling a pattern costs more than running it. So one pass looks for hints,
 * and only what they call for is compiled. The common path also avoids `flatMap` and `matchAll`, whose first use
 * costs as much as that pass.
 */
import { findInStrings } from "./escaped.ts";
import { findNamedSecrets, NAME_HINTS } from "./named.ts";
import { withoutPrivateSpans } from "./private.ts";
import { RULES } from "./rules.ts";
import { type Sifted, sieveFor } from "./sieve.ts";
import { append, REDACTED, redact, type Span } from "./spans.ts";
import { findTokens } from "./tokens.ts";

export { hasPrivateSpan } from "./private.ts";

const MAX_PASSES = 8;
const PRIVATE_HINT = "private";

let sift: ReturnType<typeof sieveFor> | undefined;

function sifted(text: string): Sifted {
  sift ??= sieveFor([PRIVATE_HINT].concat(NAME_HINTS, ...RULES.map((rule) => rule.triggers)));
  return sift(text);
}

function findSecrets(text: string, { longWords, hits }: Sifted = sifted(text)): Span[] {
  const spans = findTokens(text, longWords);
  if (hits.length === 0) return spans;
  const names: number[] = [];
  const triggers: string[] = [];
  for (const { hint, index } of hits) {
    if (NAME_HINTS.includes(hint)) names.push(index);
    else if (!triggers.includes(hint)) triggers.push(hint);
  }
  append(spans, findNamedSecrets(text, names));
  append(spans, findInStrings(text, names, findSecrets));
  for (const trigger of triggers) {
    for (const rule of RULES) if (rule.triggers.includes(trigger)) append(spans, rule.find(text));
  }
  return spans;
}

export interface Scrubbed {
  text: string;
  /** The values that were replaced. */
  secrets: string[];
  /** How many characters went with `<private>` spans. */
  privateChars: number;
}

function scrubOnce({ text, secrets, privateChars }: Scrubbed): Scrubbed {
  const found = sifted(text);
  const visible = found.hits.some(({ hint }) => hint === PRIVATE_HINT) ? withoutPrivateSpans(text) : text;
  if (visible !== text) return { text: visible, secrets, privateChars: privateChars + text.length - visible.length };
  const spans = findSecrets(text, found);
  for (const span of spans) secrets.push(text.slice(...span));
  return { text: spans.length > 0 ? redact(text, spans) : text, secrets, privateChars };
}

/** As `scrub`, and also returns what was taken out. */
export function scrubAndReport(text: string): Scrubbed {
  // Taking something out can join its neighbours into a new tag or secret. Only crafted text does so again and again.
  let current: Scrubbed = { text, secrets: [], privateChars: 0 };
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = scrubOnce(current);
    if (next.text === current.text) return next;
    current = next;
  }
  return { ...current, text: REDACTED };
}

/**
 * Removes `<private>` spans and replaces secrets. Linear in the text's length, and idempotent.
 * `scrub("DB_PASSWORD=hunter2 PORT=3000")` is `"DB_PASSWORD=[redacted] PORT=3000"`.
 */
export function scrub(text: string): string {
  return scrubAndReport(text).text;
}

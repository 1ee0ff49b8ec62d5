/**
 * Every hook is a fresh process, where compiling a pattern costs more than running it. So one pass looks for hints,
 * and only what they call for is compiled. The common path also avoids `flatMap` and `matchAll`, whose first use
 * costs as much as that pass.
 */
import { findInStrings } from "./escaped.ts";
import { findIntroduced } from "./introduced.ts";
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

function allHints(): string[] {
  const hints = [PRIVATE_HINT, ...NAME_HINTS];
  for (const rule of RULES) hints.push(...rule.triggers);
  return hints;
}

function sifted(text: string): Sifted {
  sift ??= sieveFor(allHints());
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
  append(spans, findIntroduced(text, names, longWords));
  append(spans, findInStrings(text, names, findSecrets));
  for (const trigger of triggers) {
    for (const rule of RULES) if (rule.triggers.includes(trigger)) append(spans, rule.find(text));
  }
  return spans;
}

function scrubOnce(text: string): string {
  const found = sifted(text);
  const visible = found.hits.some(({ hint }) => hint === PRIVATE_HINT) ? withoutPrivateSpans(text) : text;
  if (visible !== text) return visible;
  const spans = findSecrets(text, found);
  return spans.length > 0 ? redact(text, spans) : text;
}

/**
 * Removes `<private>` spans and replaces secrets. Linear in the text's length, and idempotent.
 * `scrub("DB_PASSWORD=hunter2 PORT=3000")` is `"DB_PASSWORD=[redacted] PORT=3000"`.
 */
export function scrub(text: string): string {
  // Taking something out can join its neighbours into a new tag or secret. Only crafted text does so again and again.
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = scrubOnce(current);
    if (next === current) return current;
    current = next;
  }
  return REDACTED;
}

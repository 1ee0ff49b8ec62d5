import { MemError } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { withoutPrivateSpans } from "../privacy/scrub/private.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import { extract, type Visit } from "./extract.ts";
import { findLanguage, LANGUAGES, type Language } from "./languages.ts";
import { headings } from "./markdown.ts";
import type { Structure } from "./symbol.ts";

const SIGNATURE_CHARS = 160;
const LIMIT_MS = 5000;

export function requireLanguage(path: string): Language {
  const language = findLanguage(path);
  if (language) return language;
  const known = LANGUAGES.flatMap(({ extensions }) => extensions).join(", ");
  throw new MemError(`${path} is not in a language that mem can outline; read it directly. Known extensions: ${known}`);
}

/** The symbols of a text exactly as it is given. */
export async function parse(text: string, language: Language, limitMs = LIMIT_MS, visit?: Visit): Promise<Structure> {
  if (!language.grammar) return headings(text);
  const { withTree } = await import("./parser.ts");
  return withTree(language.grammar, text, limitMs, (root) => extract(root, text, language, visit));
}

/**
 * The symbols of a file, safe to show and to store. The text is parsed as it is, because scrubbing moves lines and
 * can break syntax, and what is taken from it is scrubbed.
 */
export async function readStructure(text: string, language: Language, limitMs?: number): Promise<Structure> {
  const { symbols, imports, damaged } = await parse(text, language, limitMs);
  const kept = hasPrivateSpan(text) ? new Set(withoutPrivateSpans(text).split("\n")) : undefined;
  const lines = kept ? text.split("\n") : [];
  const shown = symbols.filter(({ line }) => kept?.has(lines[line - 1] ?? "") ?? true);
  const taken = [...imports, ...shown.flatMap(({ path, signature }) => [path, signature])].join("\n");
  const clean = scrub(taken) === taken ? (part: string): string => part : scrub;
  return {
    symbols: shown.map((symbol) => ({
      ...symbol,
      name: clip(clean(symbol.name), SIGNATURE_CHARS),
      path: clean(symbol.path),
      signature: clip(clean(symbol.signature), SIGNATURE_CHARS),
    })),
    imports: kept ? [] : imports.map(clean),
    damaged,
    withheld: symbols.length - shown.length,
  };
}

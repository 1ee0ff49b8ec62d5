import { MemError } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { withoutPrivateSpans } from "../privacy/scrub/private.ts";
import { hasPrivateSpan, scrub } from "../privacy/scrub/scrub.ts";
import { extract, type HashShape } from "./extract.ts";
import { findLanguage, LANGUAGES, type Language } from "./languages.ts";
import { findSections } from "./markdown.ts";
import type { Structure } from "./symbol.ts";

const SIGNATURE_CHARS = 160;
const PARSE_MS = 5000;

export function requireLanguage(path: string): Language {
  const language = findLanguage(path);
  if (language) return language;
  const known = LANGUAGES.flatMap(({ extensions }) => extensions).join(", ");
  throw new MemError(`${path} is not in a language that mem can outline; read it directly. Known extensions: ${known}`);
}

/** The symbols of a text, not scrubbed. */
export async function parse(text: string, language: Language, limitMs?: number, hash?: HashShape): Promise<Structure> {
  if (!language.grammar) return findSections(text);
  const { withTree } = await import("./parser.ts");
  return withTree(language.grammar, text, limitMs ?? PARSE_MS, (root) => extract(root, text, language, hash));
}

/**
 * The symbols of a file, safe to show and to store. The text is parsed as it is, because scrubbing moves lines and
 * can break syntax, and what is taken from it is scrubbed.
 */
export async function readStructure(text: string, language: Language, limitMs?: number): Promise<Structure> {
  const { symbols, imports, damaged } = await parse(text, language, limitMs);
  const publicLines = hasPrivateSpan(text) ? new Set(withoutPrivateSpans(text).split("\n")) : undefined;
  const lines = publicLines ? text.split("\n") : [];
  const shown = symbols.filter(({ line }) => publicLines?.has(lines[line - 1] ?? "") ?? true);
  return {
    symbols: shown.map((symbol) => ({
      ...symbol,
      name: clip(scrub(symbol.name), SIGNATURE_CHARS),
      path: scrub(symbol.path),
      signature: clip(scrub(symbol.signature), SIGNATURE_CHARS),
    })),
    imports: publicLines ? [] : imports.map((name) => scrub(name)),
    damaged,
    withheld: symbols.length - shown.length,
  };
}

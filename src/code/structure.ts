import { MemError } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { withoutPrivateSpans } from "../privacy/scrub/private.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { extractSymbols, type HashShape } from "./extract.ts";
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
  return withTree(language.grammar, text, limitMs ?? PARSE_MS, (root) => extractSymbols(root, text, language, hash));
}

/**
 * The symbols of a file, safe to show and to store. Private text is blanked first, which keeps the line numbers.
 * Secrets are scrubbed after parsing, because that can break syntax.
 */
export async function readStructure(text: string, language: Language, limitMs?: number): Promise<Structure> {
  const visible = withoutPrivateSpans(text, (hidden) => hidden.replace(/./g, " "));
  const { symbols, imports, damaged } = await parse(visible, language, limitMs);
  return {
    symbols: symbols.map((symbol) => ({
      ...symbol,
      name: clip(scrub(symbol.name), SIGNATURE_CHARS),
      path: scrub(symbol.path),
      signature: clip(scrub(symbol.signature), SIGNATURE_CHARS),
    })),
    imports: imports.map((name) => scrub(name)),
    damaged,
    hasPrivateText: visible !== text,
  };
}

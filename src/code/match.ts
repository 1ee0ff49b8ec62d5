/** Ranks symbols by how well they match a query. */
import type { CodeSymbol } from "./symbol.ts";

type Named = Pick<CodeSymbol, "kind" | "name" | "path" | "signature">;

/** `Cart::add`, `Cart#add` and `Cart->add()` all mean `Cart.add`. */
export function toDottedName(name: string): string {
  return name
    .trim()
    .replace(/(?<=\w)(::|#|->|:)(?=[\w~])/g, ".")
    .replace(/\(\)$/, "");
}

export function splitQuery(query: string): string[] {
  const spaced = query.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})/gu, " ").toLowerCase();
  return [...new Set(spaced.match(/[\p{L}\p{N}]+/gu) ?? [query.trim().toLowerCase()])];
}

/** Tests and headings mention many things that they do not define. */
const MENTIONING_KINDS = new Set(["test", "suite", "section"]);
/** What a word is worth in a symbol's name, in its path and in its signature. */
const FIELD_WEIGHTS = [10, 4, 2];

/** The symbols with at least half of the query's words in their path or signature, best first. Ties keep order. */
export function rankSymbols<Item extends Named>(symbols: Item[], query: string): Item[] {
  const [whole, words] = [toDottedName(query).toLowerCase(), splitQuery(query)];
  const joined = words.join("");
  const scored = symbols.flatMap((symbol) => {
    const [name, path] = [symbol.name.toLowerCase(), symbol.path.toLowerCase()];
    const fields = [name, path, symbol.signature.toLowerCase()];
    const worths = words.flatMap((word) => FIELD_WEIGHTS[fields.findIndex((field) => field.includes(word))] ?? []);
    if (worths.length * 2 < words.length) return [];
    let score = worths.reduce((sum, worth) => sum + worth / words.length, 0);
    const isExact = path === whole || path.endsWith(`.${whole}`) || name.replace(/^.*\.|[_-]/g, "") === joined;
    if (isExact) score += symbol.name === query ? 22 : 20;
    score += Math.min(1, joined.length / name.length);
    return { symbol, score: score * (worths.length / words.length) * (MENTIONING_KINDS.has(symbol.kind) ? 0.3 : 1) };
  });
  return scored.sort((a, b) => b.score - a.score).map(({ symbol }) => symbol);
}

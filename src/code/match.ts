/** How well a symbol answers a query. */
import type { CodeSymbol } from "./symbol.ts";

export type Named = Pick<CodeSymbol, "kind" | "name" | "path" | "signature">;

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
const MENTIONS = new Set(["test", "suite", "section"]);

/** A scorer that gives 0 unless at least half of the query's words are in the symbol's path or signature. */
export function makeScorer(query: string): (symbol: Named) => number {
  const whole = toDottedName(query).toLowerCase();
  const words = splitQuery(query);
  const joined = words.join("");
  return (symbol) => {
    const [name = "", path = "", signature = ""] = [symbol.name, symbol.path, symbol.signature].map((text) =>
      text.toLowerCase(),
    );
    let [score, found] = [0, 0];
    for (const word of words) {
      const worth = name.includes(word) ? 10 : path.includes(word) ? 4 : signature.includes(word) ? 2 : 0;
      score += worth / words.length;
      if (worth) found++;
    }
    if (found * 2 < words.length) return 0;
    const bare = name.replace(/^.*\.|[_-]/g, "");
    if (path === whole || path.endsWith(`.${whole}`) || bare === joined) score += symbol.name === query ? 22 : 20;
    score += Math.min(1, joined.length / name.length);
    return score * (found / words.length) * (MENTIONS.has(symbol.kind) ? 0.3 : 1);
  };
}

/** The items with a score, best first. Ties keep their order. */
export function rankByScore<Item>(items: Item[], score: (item: Item) => number): Item[] {
  const scored = items.map((item) => ({ item, value: score(item) })).filter(({ value }) => value > 0);
  return scored.sort((a, b) => b.value - a.value).map(({ item }) => item);
}

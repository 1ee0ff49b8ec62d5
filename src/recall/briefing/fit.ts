import { byteLength } from "../../core/text.ts";

/** A piece of a briefing that is shown whole or not at all. */
export interface Item {
  id?: number;
  /** The lines that must stand above it, such as its section and its day. Each is paid for once. */
  headings: string[];
  text: string;
  worth: number;
}

/** The most useful items that fit, with their headings, in the order given. */
export function fit(items: Item[], budgetBytes: number): { lines: string[]; kept: Item[]; dropped: Item[] } {
  const paid = new Set<string>();
  const chosen = new Set<Item>();
  let room = budgetBytes;
  for (const item of items.toSorted((a, b) => b.worth - a.worth)) {
    const lines = [...item.headings.filter((heading) => !paid.has(heading)), item.text];
    const cost = byteLength(lines.join("\n")) + 1;
    if (cost > room) continue;
    room -= cost;
    chosen.add(item);
    for (const heading of item.headings) paid.add(heading);
  }
  const kept = items.filter((item) => chosen.has(item));
  const lines = kept.flatMap((item) => [...item.headings.filter((heading) => paid.delete(heading)), item.text]);
  return { lines, kept, dropped: items.filter((item) => !chosen.has(item)) };
}

import { byteLength } from "../../core/text.ts";

/** A piece of a briefing that is shown whole or not at all. */
interface Piece {
  /** The lines that must stand above it. Each is paid for once. */
  headings: string[];
  text: string;
  worth: number;
}

/** The most useful items that fit, with their headings, in the order given. `printedBytes` bounds them as JSON. */
export function fit<Item extends Piece>(
  items: Item[],
  budgetBytes: number,
  printedBytes = Number.POSITIVE_INFINITY,
): { lines: string[]; kept: Item[]; dropped: Item[] } {
  const paid = new Set<string>();
  const chosen = new Set<Item>();
  let [room, printedRoom] = [budgetBytes, printedBytes];
  for (const item of items.toSorted((a, b) => b.worth - a.worth)) {
    const lines = [...item.headings.filter((heading) => !paid.has(heading)), item.text];
    const cost = byteLength(lines.join("\n")) + 1;
    const printed = byteLength(JSON.stringify(lines.join("\n")));
    if (cost > room || printed > printedRoom) continue;
    room -= cost;
    printedRoom -= printed;
    chosen.add(item);
    for (const heading of item.headings) paid.add(heading);
  }
  const kept = items.filter((item) => chosen.has(item));
  const lines = kept.flatMap((item) => [...item.headings.filter((heading) => paid.delete(heading)), item.text]);
  return { lines, kept, dropped: items.filter((item) => !chosen.has(item)) };
}

import { byteLength } from "../../core/text.ts";

/** A line of a briefing that is shown whole or not at all. Its heading is paid for once. */
interface Piece {
  heading: string;
  line: string;
  worth: number;
}

/** The most useful pieces that fit, with their headings, in the order given. `printedBytes` bounds them as JSON. */
export function fit<Item extends Piece>(
  pieces: Item[],
  budgetBytes: number,
  printedBytes = Infinity,
): { lines: string[]; kept: Item[] } {
  const paid = new Set<string>();
  const chosen = new Set<Item>();
  let [room, printedRoom] = [budgetBytes, printedBytes];
  for (const piece of pieces.toSorted((a, b) => b.worth - a.worth)) {
    const text = paid.has(piece.heading) ? piece.line : `${piece.heading}\n${piece.line}`;
    const [cost, printed] = [byteLength(text) + 1, byteLength(JSON.stringify(text))];
    if (cost > room || printed > printedRoom) continue;
    [room, printedRoom] = [room - cost, printedRoom - printed];
    chosen.add(piece);
    paid.add(piece.heading);
  }
  const kept = pieces.filter((piece) => chosen.has(piece));
  return { lines: kept.flatMap(({ heading, line }) => (paid.delete(heading) ? [heading, line] : [line])), kept };
}

import type { Standing } from "../freshness/standing.ts";
import { caveatsOf } from "../recall/label.ts";
import type { Hit } from "../recall/search/search.ts";

/** A place in a list. By time it is counted from `until`, so that a deep page costs no more than the first. */
export interface Cursor {
  offset: number;
  until?: number;
}

/** A memory as the page shows it. */
export interface Card extends Standing, Partial<Pick<Hit, "excerpt" | "matched">> {
  caveats: string[];
}

/** A part of a list. */
export interface Cards {
  cards: (Card & { cursor: Cursor })[];
  more: boolean;
  /** What was searched for, when that is more than was typed. */
  completion?: string;
  warning?: string;
}

export function cardOf<Judged extends Standing>(standing: Judged): Judged & Card {
  return { ...standing, caveats: caveatsOf(standing.memory, standing.freshness, standing.unmerged) };
}

/** Gives each card the cursor of a list that would start with it. */
export function withCursors(cards: Card[], from: Cursor, byTime: boolean): Cards["cards"] {
  let next = from;
  return cards.map((card) => {
    const { time } = card.memory;
    const cursor = byTime && time !== next.until ? { offset: 0, until: time } : next;
    next = { ...cursor, offset: cursor.offset + 1 };
    return { ...card, cursor };
  });
}

import type { Standing } from "../freshness/standing.ts";
import { caveatsOf } from "../recall/label.ts";
import type { Hit } from "../recall/search/search.ts";

/** A memory as the page shows it. */
export interface Card extends Standing, Partial<Pick<Hit, "excerpt" | "matched">> {
  caveats: string[];
}

export function addCaveats<Judged extends Standing>(judged: Judged): Judged & Card {
  return { ...judged, caveats: caveatsOf(judged.memory, judged.freshness, judged.unmerged) };
}

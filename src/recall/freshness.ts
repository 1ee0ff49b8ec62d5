import type { Freshness, Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import type { Db } from "../store/database.ts";

/** How the code that each memory cites compares with the checkout at `place`. No entry means that we cannot tell. */
export function freshnessOf(_db: Db, _place: Place, _memories: Memory[]): Map<number, Freshness> {
  return new Map();
}

/** For each memory made on a branch that the checkout at `place` has not merged, that branch. */
export function branchNoteOf(_db: Db, place: Place, memories: Memory[]): Map<number, string> {
  return new Map(
    memories.flatMap(({ id, branch }) => (branch && place.branch && branch !== place.branch ? [[id, branch]] : [])),
  );
}

/** Reading memories: lists of them, and one in full. */
import * as v from "valibot";
import { standingsOf } from "../../freshness/standing.ts";
import { type FullRecord, recordsOf } from "../../history/record.ts";
import { timelineOf } from "../../history/timeline.ts";
import { FILTERS } from "../../recall/search/filter-names.ts";
import { ORDERS, search } from "../../recall/search/search.ts";
import { loadConfig } from "../../settings/load.ts";
import { requireMemory } from "../../store/memories.ts";
import { addCaveats } from "../card.ts";
import { listFacets } from "../queries.ts";
import { groupEvidence } from "../turns.ts";
import { COUNT, call, IN_PROJECT, PAGE, scopeIn } from "./call.ts";

/** The timeline, or with `q` a search. */
export const feed = call(
  v.object({
    ...IN_PROJECT,
    ...PAGE,
    ...v.entriesFromList(FILTERS, v.optional(v.string())),
    q: v.optional(v.string(), ""),
    order: v.optional(v.picklist(ORDERS)),
  }),
  async ({ q, order, offset, limit, ...filters }, context) => {
    const { db, here } = context;
    const { filter, place } = scopeIn(context, filters);
    const query = { ...filter, text: q, order, offset, limit, place };
    const { hits, more, warning, corrected } = await search(db, loadConfig().settings, query);
    const memories = hits.map(({ memory }) => memory);
    // Search judges only the memories of the place's own project.
    const judged = filter.projectId === undefined ? standingsOf(db, memories, here) : hits;
    return { cards: hits.map((hit, index) => addCaveats({ ...hit, ...judged[index] })), more, corrected, warning };
  },
);

export const facets = call(v.object(IN_PROJECT), (input, context) =>
  listFacets(context.db, scopeIn(context, input).filter.projectId),
);

export const record = call(v.object({ id: COUNT }), ({ id }, { db, here }) => {
  const memory = requireMemory(db, id);
  const full = recordsOf(db, [memory], here)[0] as FullRecord;
  return {
    ...addCaveats(full),
    evidence: groupEvidence(db, full.evidence),
    around: timelineOf(db, memory, {}, here).entries.map((entry) => entry.memory),
  };
});

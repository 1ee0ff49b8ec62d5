/** Reading memories: lists of them, and one in full. */
import * as v from "valibot";
import type { Event } from "../../core/event.ts";
import type { Memory } from "../../core/memory.ts";
import { standingsOf } from "../../freshness/standing.ts";
import { type FullRecord, recordsOf } from "../../history/record.ts";
import { timelineOf } from "../../history/timeline.ts";
import { FILTERS } from "../../recall/search/filter-names.ts";
import { ORDERS, search } from "../../recall/search/search.ts";
import { loadConfig } from "../../settings/load.ts";
import type { Db } from "../../store/database.ts";
import { memoriesById, requireMemory } from "../../store/memories.ts";
import { eventsOf } from "../../store/turns.ts";
import { type Cards, cardOf, withCursors } from "../card.ts";
import { recentFacets, recentSessions, standingIds } from "../queries.ts";
import { COUNT, call, IN_PROJECT, scopeIn } from "./call.ts";

const MOST_CARDS = 200;
const LISTED_SESSIONS = 20;

const WINDOW = {
  from: v.optional(v.object({ offset: COUNT, until: v.optional(v.number()) }), { offset: 0 }),
  limit: v.pipe(COUNT, v.maxValue(MOST_CARDS)),
};

/** The timeline, or with `q` a search. */
export const feed = call(
  v.object({
    ...IN_PROJECT,
    ...WINDOW,
    ...v.entriesFromList(FILTERS, v.optional(v.string())),
    q: v.optional(v.string(), ""),
    order: v.optional(v.picklist(ORDERS)),
  }),
  async ({ q, order, from, limit, ...filters }, context): Promise<Cards> => {
    const { db, here } = context;
    const { filter, place } = scopeIn(context, filters);
    const query = { ...filter, ...from, text: q, order, limit, place };
    const { hits, more, warning, corrected: completion } = await search(db, loadConfig().settings, query);
    const memories = hits.map(({ memory }) => memory);
    // Search judges only the memories of the place's own project.
    const judged = filter.projectId === undefined ? standingsOf(db, memories, here) : hits;
    const cards = hits.map((hit, index) => cardOf({ ...hit, ...judged[index] }));
    return { cards: withCursors(cards, from, !q.trim() && order !== "oldest"), more, completion, warning };
  },
);

export const pinned = call(v.object({ ...IN_PROJECT, ...WINDOW }), ({ project, from, limit }, context): Cards => {
  const { db, here } = context;
  const ids = standingIds(db, scopeIn(context, { project }).filter.projectId, from.offset, limit + 1);
  const cards = standingsOf(db, memoriesById(db, ids.slice(0, limit)), here).map(cardOf);
  return { cards: withCursors(cards, from, false), more: ids.length > limit };
});

export const facets = call(v.object(IN_PROJECT), (input, context) =>
  recentFacets(context.db, scopeIn(context, input).filter.projectId),
);

export const sessions = call(v.object(IN_PROJECT), (input, context) =>
  recentSessions(context.db, scopeIn(context, input).filter.projectId, LISTED_SESSIONS),
);

/** The prompt of the turn that a memory was made in, which says why its other evidence happened. */
function promptOf(db: Db, { turnId }: Memory): Event | undefined {
  return turnId === null ? undefined : eventsOf(db, turnId).find(({ kind, text }) => kind === "prompt" && text);
}

export const record = call(v.object({ id: COUNT }), ({ id }, { db, here }) => {
  const memory = requireMemory(db, id);
  const full = recordsOf(db, [memory], here)[0] as FullRecord;
  const prompt = promptOf(db, memory);
  const evidence = prompt ? [prompt, ...full.evidence.filter((event) => event.id !== prompt.id)] : full.evidence;
  return {
    ...cardOf(full),
    evidence: evidence.toSorted((a, b) => a.time - b.time),
    around: timelineOf(db, memory, {}, here).entries.map((entry) => entry.memory),
  };
});

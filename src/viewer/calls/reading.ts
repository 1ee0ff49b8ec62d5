/** Reading memories and sessions: lists of them, and one in full. */

import * as v from "valibot";
import { MemError } from "../../core/errors.ts";
import { type Judgement, judgeMemories } from "../../freshness/judged.ts";
import { readConversation } from "../../history/conversation.ts";
import { readHandoff, renderHandoff } from "../../history/handoff.ts";
import { type FullRecord, readRecords } from "../../history/record.ts";
import { listSessions, requireSession } from "../../history/sessions.ts";
import { readTimeline } from "../../history/timeline.ts";
import { listCaveats } from "../../recall/label.ts";
import { FILTERS } from "../../recall/search/filter-names.ts";
import { type Hit, ORDERS, search } from "../../recall/search/search.ts";
import { loadConfig } from "../../settings/load.ts";
import type { Db } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { type EventRow, toEvent } from "../../store/turns.ts";
import { foldEvent, groupEvidence } from "../turns.ts";
import { COUNT, call, IN_PROJECT, PAGE, readScope } from "./call.ts";

/** A memory as the page shows it. */
export interface Card extends Judgement, Partial<Pick<Hit, "excerpt" | "matched">> {
  caveats: string[];
}

function addCaveats<Judged extends Judgement>(judged: Judged): Judged & Card {
  return { ...judged, caveats: listCaveats(judged.memory, judged.freshness, judged.unmerged) };
}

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
    const { filter, place } = readScope(context, filters);
    const query = { ...filter, text: q, order, offset, limit, place };
    const { hits, more, warning, corrected } = await search(db, loadConfig().settings, query);
    const memories = hits.map(({ memory }) => memory);
    // Search judges only the memories of the place's own project.
    const judged = filter.projectId === undefined ? judgeMemories(db, memories, here) : hits;
    return { cards: hits.map((hit, index) => addCaveats({ ...hit, ...judged[index] })), more, corrected, warning };
  },
);

/** Shared among the projects that are shown. */
const FACET_ROWS = 500;
const FEWEST_FACET_ROWS = 20;

const PROJECTS = "(SELECT id FROM projects WHERE ?1 IS NULL OR id = ?1)";

type Facets = Record<"type" | "concept" | "host" | "branch", string[]>;

/** What recent observations can be filtered by, most frequent first. */
function listFacets(db: Db, projectId?: number): Facets {
  const sql = `WITH recent AS MATERIALIZED (
      SELECT type, concepts, branch, session_id FROM ${PROJECTS} p CROSS JOIN memories m ON m.id IN (
        SELECT id FROM memories INDEXED BY memories_current WHERE project_id = p.id
        AND kind = 'observation' AND kind != 'passage' AND superseded_at IS NULL ORDER BY time DESC
        LIMIT (SELECT max(${FACET_ROWS} / max(count(*), 1), ${FEWEST_FACET_ROWS}) FROM ${PROJECTS})))
    SELECT facet, value FROM (
      SELECT 'type' AS facet, type AS value FROM recent
      UNION ALL SELECT 'branch', branch FROM recent
      UNION ALL SELECT 'host', host FROM recent JOIN sessions s ON s.id = session_id
      UNION ALL SELECT 'concept', c.value FROM recent, json_each(concepts) c)
    WHERE value IS NOT NULL GROUP BY facet, value ORDER BY count(*) DESC, value`;
  const rows = db.query<{ facet: keyof Facets; value: string }, [number | null]>(sql).all(projectId ?? null);
  const facets: Facets = { type: [], concept: [], host: [], branch: [] };
  for (const { facet, value } of rows) facets[facet].push(value);
  return facets;
}

export const facets = call(v.object(IN_PROJECT), (input, context) =>
  listFacets(context.db, readScope(context, input).filter.projectId),
);

export const record = call(v.object({ id: COUNT }), ({ id }, { db, here }) => {
  const memory = requireMemory(db, id);
  const full = readRecords(db, [memory], here)[0] as FullRecord;
  return {
    ...addCaveats(full),
    evidence: groupEvidence(db, full.evidence),
    around: readTimeline(db, memory, {}, here).entries.map((entry) => entry.memory),
  };
});

export const sessions = call(v.object({ ...IN_PROJECT, ...PAGE }), ({ project, offset, limit }, context) => {
  const found = listSessions(context.db, readScope(context, { project }).filter, offset + limit + 1);
  return { list: found.slice(offset, offset + limit), more: found.length > offset + limit };
});

export const conversation = call(v.object({ session: v.string(), ...PAGE }), ({ session, offset, limit }, { db }) => {
  const about = requireSession(db, session);
  const found = readConversation(db, about.rowId, offset, limit + 1);
  const turns = found.slice(0, limit).map((turn) => ({ ...turn, events: turn.events.map(foldEvent) }));
  return { about, turns, more: found.length > limit };
});

export const event = call(v.object({ id: COUNT }), ({ id }, { db }) => {
  const row = db.query<EventRow, [number]>("SELECT * FROM whole_events WHERE id = ?").get(id);
  if (!row) throw new MemError("this call is no longer kept");
  return toEvent(row);
});

export const handoff = call(v.object({ session: v.string() }), ({ session }, { db, here }) =>
  renderHandoff(readHandoff(db, requireSession(db, session), here)),
);

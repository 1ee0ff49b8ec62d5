/** Reading memories and sessions: the next briefing, lists, and one in full. */
import * as v from "valibot";
import { nextBriefing } from "../../capture/brief.ts";
import { MemError } from "../../core/errors.ts";
import type { Event } from "../../core/event.ts";
import type { Memory } from "../../core/memory.ts";
import { judgeMemories } from "../../freshness/freshness.ts";
import { describeCall, readTurns } from "../../history/conversation.ts";
import { readHandoff, renderHandoff } from "../../history/handoff.ts";
import { selectEvents } from "../../history/queries.ts";
import { type FullRecord, readRecords } from "../../history/record.ts";
import { listSessions, requireSession } from "../../history/sessions.ts";
import { readTimeline } from "../../history/timeline.ts";
import { listTodos } from "../../history/todos.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { listProjects } from "../../projects/projects.ts";
import { SECTIONS } from "../../recall/briefing/lines.ts";
import { listRules } from "../../recall/rules.ts";
import { FILTERS } from "../../recall/search/filter-names.ts";
import { listMatched } from "../../recall/search/matches.ts";
import { ORDERS, search } from "../../recall/search/search.ts";
import { loadConfig } from "../../settings/load.ts";
import { type Db, IN_LIST, selectColumn } from "../../store/database.ts";
import { memoriesById, requireMemory } from "../../store/memories.ts";
import { readEvents } from "../../store/turns.ts";
import { COUNT, call, IN_PROJECT } from "./call.ts";

const MAX_UNBRIEFED_TODOS = 20;
/** Filter values are taken from this many observations, shared among the projects that are shown. */
const FACET_MEMORIES = { inAll: 500, leastOfEach: 20 };
const PAGE = { offset: v.optional(COUNT, 0), limit: v.pipe(COUNT, v.maxValue(1000)) };
const SEARCH = {
  ...v.entriesFromList([...FILTERS, "q"], v.optional(v.string())),
  order: v.optional(v.picklist(ORDERS)),
};

/** A project's next briefing line by line, and what is kept but not told. */
export const home = call(IN_PROJECT, async (_, { db, scope: { project, place } }) => {
  const { settings } = loadConfig();
  const exclusion = whyExcluded(place, settings);
  const { text, items, dropped } = await nextBriefing({ db, settings, project, place });
  const toLines = <Item extends { id: number; text: string }>(some: Item[]): (Item & Memory & { line: string })[] =>
    some.flatMap((item) => memoriesById(db, [item.id]).map((memory) => ({ ...item, ...memory, line: item.text })));
  const isUntold = ({ id }: { id: number }): boolean => ![...items, ...dropped].some((item) => item.id === id);
  const { active, proposed } = listRules(db, settings, project?.id);
  return {
    project: project?.name ?? place.name,
    branch: place.branch,
    exclusion,
    briefing: { text, bytes: Buffer.byteLength(text), budget: settings.contextBudget, lines: toLines(items) },
    headings: SECTIONS,
    dropped: toLines(dropped),
    proposed,
    untoldRules: exclusion ? [] : active.filter(isUntold),
    untoldTodos: toLines(project ? listTodos(db, project.id, MAX_UNBRIEFED_TODOS).filter(isUntold).reverse() : []),
  };
});

/** The timeline, or with `q` a search. */
export const feed = call({ ...IN_PROJECT, ...PAGE, ...SEARCH }, async (input, { db, here, scope }) => {
  const { q: text = "", order, offset, limit } = input;
  const query = { ...scope.filter, place: scope.place, text, order, offset, limit };
  const { hits, more, warning, corrected } = await search(db, loadConfig().settings, query);
  const memories = hits.map(({ memory }) => memory);
  // Search judges the freshness of one project's memories only.
  const judged = query.projectId === undefined ? judgeMemories(db, memories, here) : hits;
  const cards = hits.map((hit, at) => ({ ...hit, ...judged[at], matched: listMatched(hit), targets: undefined }));
  return { cards, more, corrected, warning };
});

/** The values that recent observations can be filtered by, most frequent first. */
export const facets = call(IN_PROJECT, (_, { db, scope: { filter } }) => {
  const projectIds = filter.projectId === undefined ? listProjects(db).map(({ id }) => id) : [filter.projectId];
  const each = Math.max(FACET_MEMORIES.leastOfEach, Math.floor(FACET_MEMORIES.inAll / projectIds.length));
  const newest = `SELECT id FROM memories INDEXED BY memories_current WHERE project_id = ? AND kind = 'observation'
    AND kind != 'passage' AND superseded_at IS NULL ORDER BY time DESC LIMIT ?`;
  const recent = projectIds.flatMap((id) => selectColumn(db, newest, id, each));
  function listValues(column: string, join = ""): string[] {
    const sql = `SELECT ${column} FROM memories m ${join} WHERE m.id ${IN_LIST} AND ${column} NOT NULL`;
    return selectColumn(db, `${sql} GROUP BY 1 ORDER BY count(*) DESC, 1`, recent);
  }
  return {
    type: listValues("m.type"),
    branch: listValues("m.branch"),
    host: listValues("s.host", "CROSS JOIN sessions s ON s.id = m.session_id"),
    concept: listValues("c.value", "CROSS JOIN json_each(m.concepts) c"),
  };
});

export interface ShownEvent extends Event {
  /** A tool call on one line. */
  line: string;
  /** An agent's text, parsed into a tree. The user's words have none, and are shown as typed. */
  markdown?: unknown;
  /** True for a call that is sent without its input and output. The page fetches those when it is opened. */
  folded?: boolean;
}

export type ShownTurn = { id: number; time: number; branch?: string | null; rolledBack?: number; events: ShownEvent[] };

function showEvent(event: Event): ShownEvent {
  const isByAgent = ["reply", "report", "compact"].includes(event.kind);
  const options = { noHtmlBlocks: true, noHtmlSpans: true, autolinks: true };
  const markdown = isByAgent ? Bun.markdown.react(event.text, undefined, options) : undefined;
  return { ...event, line: describeCall(event), markdown };
}

/** The answers to an agent's questions are the user's words, so those are not folded. */
function foldEvent(event: Event): ShownEvent {
  const { call: tool } = event;
  if (!tool || tool.action === "ask") return showEvent(event);
  return { ...showEvent(event), text: "", call: { ...tool, input: "" }, folded: true };
}

/** Evidence by turn. Each turn starts with its prompt, which says why the rest happened. */
function groupEvidence(db: Db, ids: number[]): ShownTurn[] {
  const byTurn = Map.groupBy(selectEvents(db, "SELECT value FROM json_each(?)", ids), ({ turnId }) => turnId);
  return [...byTurn].map(([id, own]) => {
    const prompt = readEvents(db, id).find(({ kind, text }) => kind === "prompt" && text);
    const events = prompt ? [prompt, ...own.filter((event) => event.id !== prompt.id)] : own;
    return { id, time: events[0]?.time ?? 0, branch: own[0]?.branch, events: events.map(showEvent) };
  });
}

export const record = call({ id: COUNT }, ({ id }, { db, here }) => {
  const full = readRecords(db, [requireMemory(db, id)], here)[0] as FullRecord;
  const eventIds = full.evidence.map((event) => event.id);
  const around = readTimeline(db, full.memory, {}, here).entries.map(({ memory }) => memory);
  return { ...full, evidence: groupEvidence(db, eventIds), around };
});

export const sessions = call({ ...IN_PROJECT, ...PAGE }, ({ offset, limit }, { db, scope }) => {
  const found = listSessions(db, scope.filter, offset + limit + 1).slice(offset);
  return { list: found.slice(0, limit), more: found.length > limit };
});

export const conversation = call({ session: v.string(), ...PAGE }, ({ session, offset, limit }, { db }) => {
  const about = requireSession(db, session);
  const found = [...readTurns(db, about.rowId, offset, limit + 1)];
  const turns = found.slice(0, limit).map((turn) => ({ ...turn, events: turn.events.map(foldEvent) }));
  return { about, turns, more: found.length > limit };
});

export const event = call({ id: COUNT }, ({ id }, { db }) => {
  const [found] = selectEvents(db, "?", id);
  if (!found) throw new MemError("this call is no longer kept");
  return showEvent(found);
});

export const handoff = call({ session: v.string() }, ({ session }, { db, here }) =>
  renderHandoff(readHandoff(db, requireSession(db, session), here)),
);

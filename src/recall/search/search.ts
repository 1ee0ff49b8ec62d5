/** The one search behind the command line, MCP and the viewer. Hooks use its parts, with a stricter bar. */
import { MemError } from "../../core/errors.ts";
import type { MemoryKind } from "../../core/memory.ts";
import type { Place } from "../../core/place.ts";
import { chosenModel, type Model } from "../../embed/model.ts";
import { nearest } from "../../embed/nearest.ts";
import { spaceOf } from "../../embed/vectors.ts";
import { refreshMemories } from "../../freshness/refresh.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { memoriesById } from "../../store/memories.ts";
import { idsAmong, idsByTime, type TimeOrder } from "../listing.ts";
import { distinct, type Hit, hitOf, type Judged, judge } from "./hits.ts";
import { periodAlone } from "./period.ts";
import { askOf, type Question } from "./question.ts";
import { bestFirst, type Meaning, ranked, take } from "./rank.ts";
import type { Ranked } from "./score.ts";
import { type Marks, NO_MARKS } from "./spots.ts";
import { QUERY_CHARS } from "./terms.ts";

export type { Hit };

export const ORDERS = ["relevance", "newest", "oldest"] as const;
export const DEFAULT_LIMIT = 20;

const RECENT_WORK: MemoryKind[] = ["observation", "summary"];
/** Hits are judged for freshness, which reads files, in groups of this many. */
const JUDGED_TOGETHER = 24;
const SHORT_ROW_BYTES = 40;
const LABEL_BYTES = 20;
const ENDPOINT_WAIT_MS = 5000;

export interface Query extends MemoryFilter {
  /** Empty lists recent work: observations and summaries, unless `kinds` or `types` ask for others. */
  text?: string;
  order?: (typeof ORDERS)[number];
  limit?: number;
  offset?: number;
  /** In place of a limit: about as many hits as fill a page of text of this size. */
  pageBytes?: number;
  /** The checkout that the memories of its project are judged against. Without it, freshness is null. */
  place?: Place;
}

export interface Results {
  hits: Hit[];
  /** Where `hits` starts. */
  offset: number;
  /** Whether there is a page after this one. */
  more: boolean;
  /** Why this search used keywords alone, when an embedding server failed. */
  warning?: string;
  /** What was searched for instead, when a word of the query was misspelt or unfinished. */
  corrected?: string;
}

async function meaningOf(
  db: Db,
  settings: Settings,
  model: Model | undefined,
  { text, filter }: Question,
): Promise<Meaning | undefined> {
  const space = spaceOf(db);
  if (!model || space?.model !== model.name) return undefined;
  const [vector] = await model.embed([text], ENDPOINT_WAIT_MS);
  if (vector?.length !== space.width)
    throw new MemError(`${model.name} now gives vectors of another width. \`mem drain\` embeds everything again`);
  if (!vector.some(Boolean)) return undefined;
  const scan = { projectId: filter.projectId, sqliteVec: settings.sqliteVec };
  return { vector, static: settings.embedding === "local", nearest: await nearest(db, vector, scan) };
}

function* judged(db: Db, memories: Iterator<Ranked>, place?: Place): Generator<Judged> {
  for (let group = take(memories, JUDGED_TOGETHER); group.length > 0; group = take(memories, JUDGED_TOGETHER))
    yield* judge(db, group, place).sort(bestFirst);
}

/** With no ranking to push weak matches down, only those about as good as the best are listed. */
function strongByTime(db: Db, { matches, filter, quoted }: Question, order: TimeOrder): number[] {
  const { own } = matches;
  const ids = idsAmong(db, quoted ? matches.ids.filter(quoted) : matches.ids, filter, order);
  const best = ids.reduce((most, id) => Math.max(most, own[id] ?? 0), 0);
  return ids.filter((id) => (own[id] ?? 0) >= best / 2);
}

/** Hooks go by the last drain's verdicts. A search can afford to check the hits that those leave in doubt. */
async function settle(db: Db, results: Results, place?: Place): Promise<Results> {
  const open = results.hits.filter(
    ({ memory, freshness, unmerged }) => unmerged || (!freshness && memory.files.length > 0),
  );
  if (!place || open.length === 0) return results;
  await refreshMemories(
    db,
    place,
    open.map(({ memory }) => memory),
  );
  const verdicts = judge(
    db,
    open.map(({ memory }) => ({ memory, score: 0 })),
    place,
  );
  for (const [index, { freshness, unmerged }] of verdicts.entries())
    Object.assign(open[index] ?? {}, { freshness, unmerged });
  return results;
}

/** `await search(db, settings, { text: "why is the port 8443", projectId, place })` */
export async function search(db: Db, settings: Settings, query: Query): Promise<Results> {
  const { order = "relevance", offset = 0, place } = query;
  const pageBytes = query.limit ? undefined : query.pageBytes;
  const limit = query.limit ?? (pageBytes ? Math.ceil(pageBytes / SHORT_ROW_BYTES) : DEFAULT_LIMIT);
  const text = (query.text ?? "").trim().slice(0, QUERY_CHARS).toWellFormed();
  const end = offset + limit;

  function listed(ids: number[], marks: Marks): Promise<Results> {
    const page = memoriesById(db, ids.slice(offset, end)).map((memory) => ({ memory, score: 0 }));
    const hits = judge(db, page, place).map((each) => hitOf(each, marks));
    return settle(db, { hits, offset, more: ids.length > end }, place);
  }

  const period = periodAlone(text);
  if (!text || period) {
    const kinds = query.kinds?.length || query.types?.length ? query.kinds : RECENT_WORK;
    const filter = { ...query, kinds, since: query.since ?? period?.since, until: query.until ?? period?.until };
    const ids = idsByTime(db, filter, order === "oldest" ? order : "newest", end + 1);
    if (!text || ids.length > 0) return listed(ids, NO_MARKS);
  }
  const model = order === "relevance" ? await chosenModel(settings) : undefined;
  const question = askOf(db, text, query, model);
  const { marks } = question;
  if (order !== "relevance") return listed(strongByTime(db, question, order), marks);

  let warning: string | undefined;
  const meaning = await meaningOf(db, settings, model, question).catch((error) => {
    if (!(error instanceof MemError)) throw error;
    warning = `Searched by keywords alone: ${error.message}`;
    return undefined;
  });
  const all = distinct(judged(db, ranked(db, question, meaning), place), marks);
  take(all, offset);
  const page: Hit[] = [];
  let room = pageBytes ?? Infinity;
  let next = all.next();
  for (; !next.done && page.length < limit && room > 0; next = all.next()) {
    const { memory, excerpt, redundant } = next.value;
    page.push(next.value);
    room -= redundant ? 0 : LABEL_BYTES + Math.max(memory.title.length, excerpt.length);
  }
  // A page is never empty for leaving out what an earlier one said.
  if (page[0]) page[0].redundant = false;
  return settle(db, { hits: page, offset, more: !next.done, warning }, place);
}

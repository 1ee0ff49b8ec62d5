/** The one search behind the command line, MCP and the viewer. */
import { MemError, UsageError } from "../../core/errors.ts";
import { quoteStart } from "../../core/frame.ts";
import type { MemoryKind } from "../../core/memory.ts";
import type { Place } from "../../core/place.ts";
import { clip } from "../../core/text.ts";
import { chosenModel } from "../../embed/model.ts";
import { embedQuery } from "../../embed/nearest.ts";
import { judgeInCheckout } from "../../freshness/freshness.ts";
import { refreshMemories } from "../../freshness/refresh.ts";
import { followRenames } from "../../freshness/renames.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { memoriesById } from "../../store/memories.ts";
import { filterIds, filterLazily, listByTime } from "../listing.ts";
import { type Hit, listHits, type RowLayout, renderRow, toHits } from "./hits.ts";
import { listTargets, type Targets } from "./matches.ts";
import { findPeriodAlone } from "./period.ts";
import { type Question, readQuestion } from "./question.ts";
import { fuse, rankBlocks, sortLazily } from "./rank.ts";
import { correctSpelling } from "./spelling.ts";
import { QUERY_CHARS } from "./terms.ts";

export const ORDERS = ["relevance", "newest", "oldest"] as const;
const DEFAULT_LIMIT = 20;
/** The most that a page of text should hold. */
export const PAGE_CHARS = 4000;
const NOTICE_CHARS = 50;

const MAX_WORDINGS = 8;
const ONLY_IDS = /^(?:#\d{1,15}[\s,]*)+$/;
const RECENT_WORK: MemoryKind[] = ["observation", "summary"];
const SHORT_ROW_CHARS = 40;
/** To order more matches than this by time, walking the project's index is quicker than reading each. */
const MANY_MATCHES = 2000;
/** A text page ends at a hit whose chance is below `leastChance` and whose score is `leastGap` below the first's. */
const PAGE = { leastChance: 0.02, leastGap: 1, weakRows: 6 };

export interface Query extends MemoryFilter {
  /** Empty lists recent work: observations and summaries, unless `kinds` or `types` ask for others. */
  text?: string;
  /** Other wordings of the same question. */
  or?: string[];
  order?: (typeof ORDERS)[number];
  limit?: number;
  offset?: number;
  /** Instead of `limit`: return the likely hits that fit in about this many characters of text. */
  pageChars?: number;
  /** The checkout in which freshness is judged, for the memories of its project. Without it, freshness is null. */
  place?: Place;
}

export interface Results {
  hits: Hit[];
  /** Where `hits` starts. */
  offset: number;
  /** Whether there is a page after this one. */
  more: boolean;
  /** Whether even the best hit matches the query poorly. */
  weak?: boolean;
  /** Why this search used keywords alone, when an embedding server failed. */
  warning?: string;
  /** What was searched for instead, when a word of the query was misspelt or unfinished. */
  corrected?: string;
}

/** A list by time cannot rank weak matches last, so it keeps only those at least half as good as the best. */
function findStrongMatches(db: Db, { ids, shares, filter }: Question): number[] {
  const share = (id: number): number => shares[id] ?? 0;
  const [best = 0] = filterLazily(db, sortLazily(ids, share), filter, 1);
  return ids.filter((id) => share(id) >= share(best) / 2);
}

/** Hooks rely on the freshness that the last drain stored. A search has time to recheck the doubtful hits. */
async function recheckFreshness(db: Db, hits: Hit[], place: Place): Promise<void> {
  const isUnjudged = ({ memory, freshness }: Hit): boolean => !freshness && memory.files.length > 0;
  const doubtful = hits.filter((hit) => hit.unmerged || hit.freshness === "gone" || isUnjudged(hit));
  if (doubtful.length === 0) return;
  const memories = doubtful.map(({ memory }) => memory);
  await refreshMemories(db, place, memories);
  for (const [index, verdict] of judgeInCheckout(db, memories, place).entries())
    Object.assign(doubtful[index] ?? {}, verdict);
}

/** `end` is `offset + limit + 1`. The extra hit shows whether another page follows. */
type Page = Query & Record<"offset" | "limit" | "end", number>;

/** `all` starts at the page's offset. */
function fillPage(all: Iterator<Hit>, { offset, limit, pageChars }: Page): Results {
  const hits: Hit[] = [];
  let next = all.next();
  const weak = offset === 0 && !next.done && next.value.weak;
  const least = Math.min(Math.log(PAGE.leastChance), (next.value?.score ?? 0) - PAGE.leastGap);
  let room = (pageChars ?? Infinity) - NOTICE_CHARS;
  for (; !next.done && hits.length < (pageChars && weak ? PAGE.weakRows : limit); next = all.next()) {
    room -= pageChars ? renderRow(next.value).length + 1 : 0;
    if (pageChars && hits.length > 0 && (room < 0 || next.value.score < least)) break;
    hits.push(next.value);
  }
  return { hits, offset, more: !next.done, weak };
}

function listPage(db: Db, ids: number[], page: Page, targets?: Targets): Results {
  const memories = memoriesById(db, ids.slice(page.offset, page.end));
  return fillPage(toHits(db, memories, page.place, undefined, targets).values(), page);
}

/** The memories for a query that has no words to search for: it is empty, or only ids, or only a period. */
function findWithoutWords(db: Db, wordings: string[], page: Page): number[] {
  const text = wordings.join(" ");
  if (ONLY_IDS.test(text)) return filterIds(db, [...new Set(text.match(/\d+/g))].map(Number), page);
  const period = wordings.length === 1 ? findPeriodAlone(text) : undefined;
  if (text && !period) return [];
  const kinds = page.kinds?.length || page.types?.length ? page.kinds : RECENT_WORK;
  const filter = { ...page, kinds, since: page.since ?? period?.since, until: page.until ?? period?.until };
  return listByTime(db, filter, page.order === "oldest" ? "oldest" : "newest", page.end);
}

async function findPage(db: Db, settings: Settings, wordings: string[], page: Page): Promise<Results> {
  const { order = "relevance" } = page;
  const listed = findWithoutWords(db, wordings, page);
  if (listed.length > 0 || wordings.length === 0) return listPage(db, listed, page);
  const model = await chosenModel(settings);
  const questions = wordings.map((wording) => correctSpelling(db, readQuestion(db, wording, page), model));
  const asked = questions.map((question) => question.text);
  const corrected = asked.join(" ") === wordings.join(" ") ? undefined : asked.join(" or ");
  if (order !== "relevance") {
    const ids = [...new Set(questions.flatMap((question) => findStrongMatches(db, question)))];
    const areMany = ids.length > MANY_MATCHES && page.projectId && !page.ids;
    const sorted = areMany ? listByTime(db, { ...page, ids }, order, page.end) : filterIds(db, ids, page, order);
    return { ...listPage(db, sorted, page, listTargets(questions[0] as Question, model)), corrected };
  }
  let warning: string | undefined;
  const rankings = questions.map(async (question) => {
    const meaning = await embedQuery(db, settings, question.text, page.projectId).catch((error) => {
      if (!(error instanceof MemError)) throw error;
      warning = `Searched by keywords alone: ${error.message}`;
      return undefined;
    });
    return rankBlocks(db, question, model, meaning);
  });
  const hits = listHits(db, fuse(await Promise.all(rankings)), page.place);
  return { ...fillPage(hits.drop(page.offset), page), warning, corrected };
}

/** `await search(db, settings, { text: "why is the port 8443", projectId, place })` */
export async function search(db: Db, settings: Settings, query: Query): Promise<Results> {
  const typed = [query.text ?? "", ...(query.or ?? [])].map((text) => text.trim().slice(0, QUERY_CHARS).toWellFormed());
  const wordings = [...new Set(typed.filter(Boolean))];
  if (wordings.length > MAX_WORDINGS)
    throw new UsageError(`a search takes at most ${MAX_WORDINGS} wordings, not ${wordings.length}`);
  const [offset, pageChars] = [query.offset ?? 0, query.limit ? undefined : query.pageChars];
  const limit = query.limit ?? (pageChars ? Math.ceil(pageChars / SHORT_ROW_CHARS) : DEFAULT_LIMIT);
  if (query.files?.length && query.place && query.projectId) followRenames(db, query.place, query.projectId);
  const page = { ...query, pageChars, limit, offset, end: offset + limit + 1 };
  const results = await findPage(db, settings, wordings, page);
  if (query.place) await recheckFreshness(db, results.hits, query.place);
  return results;
}

/** `budgetBytes` is for the whole text. `more` makes its last line, given the offset of the first hit left out. */
type PageLayout = RowLayout & { budgetBytes: number; more?(offset: number): string };

/** As many whole rows as fit, best first. Empty when there are no hits. */
export function renderHits({ hits, offset, more, weak, corrected }: Results, layout: PageLayout): string {
  const notices: string[] = [];
  if (corrected && hits.length > 0) notices.push(`Showing results for: ${quoteStart(corrected, 100)}`);
  if (weak && hits.length > 0) notices.push("Nothing matches well; try other words. The closest:");
  let room = layout.budgetBytes - Buffer.byteLength([...notices, layout.more?.(offset + hits.length)].join("\n"));
  const rows: string[] = [];
  for (const hit of hits) {
    const row = renderRow(hit, layout);
    const fits = Buffer.byteLength(row) < room;
    if (!fits && rows.length > 0) break;
    // The first row is clipped to fit, so that paging always advances. A UTF-16 unit takes at most three bytes.
    rows.push(fits ? row : clip(row, Math.floor((room - 1) / 3)));
    room -= Buffer.byteLength(row) + 1;
  }
  const closing = (more || rows.length < hits.length) && layout.more?.(offset + rows.length);
  return [...notices, ...rows, ...(closing ? [closing] : [])].join("\n");
}

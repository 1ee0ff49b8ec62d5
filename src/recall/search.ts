/** The one search behind the command line, MCP, hooks and the viewer. */
import type { Freshness, Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import type { Settings } from "../core/settings/all.ts";
import { clip } from "../core/text.ts";
import type { Db } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { idsByKeywords } from "../store/keywords.ts";
import { idsByTime } from "../store/listing.ts";
import { memoriesById } from "../store/memories.ts";
import { branchNoteOf, freshnessOf } from "./freshness.ts";

export const ORDERS = ["relevance", "newest", "oldest"] as const;
export const DEFAULT_LIMIT = 20;

export interface Query extends MemoryFilter {
  /** Empty lists recent work: observations and summaries, unless `kinds` or `types` ask for others. */
  text?: string;
  order?: (typeof ORDERS)[number];
  limit?: number;
  offset?: number;
  /** The checkout that the memories of its project are judged against. Without it, freshness is null. */
  place?: Place;
}

export interface Hit {
  memory: Memory;
  /** The whole sentences or lines that best match, without the title. Empty when the title says it all. Not defused. */
  excerpt: string;
  /** The words of the title and excerpt that matched, as they are spelled there, for highlighting. */
  matched: string[];
  freshness: Freshness | null;
  /** The branch that it was made on, when `place` has not merged that. */
  unmerged: string | null;
}

export interface Results {
  hits: Hit[];
  /** Where `hits` starts. */
  offset: number;
  /** Whether there is a page after this one. */
  more: boolean;
}

/** `await search(db, settings, { text: "why is the port 8443", projectId, place })` */
export async function search(db: Db, _settings: Settings, query: Query): Promise<Results> {
  const { text = "", order = "relevance", limit = DEFAULT_LIMIT, offset = 0, place } = query;
  const words = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu))].slice(0, 64);
  const count = offset + limit + 1;
  const kinds =
    query.kinds?.length || query.types?.length ? query.kinds : (["observation", "summary"] as Query["kinds"]);
  let ids: number[] = [];
  if (!text.trim()) ids = idsByTime(db, { ...query, kinds }, order === "oldest" ? order : "newest", count);
  else if (words.length > 0) ids = idsByKeywords(db, words, query, order, count);
  const memories = memoriesById(db, ids.slice(offset, offset + limit));
  const freshness = place && freshnessOf(db, place, memories);
  const unmerged = place && branchNoteOf(db, place, memories);
  const hits = memories.map((memory) => {
    const excerpt = clip([...memory.facts, memory.text].join("\n").trim(), 600);
    const spelled = new Set(`${memory.title} ${excerpt}`.match(/[\p{L}\p{N}]+/gu));
    return {
      memory,
      excerpt,
      matched: [...spelled].filter((word) => words.includes(word.toLowerCase())),
      freshness: freshness?.get(memory.id) ?? null,
      unmerged: unmerged?.get(memory.id) ?? null,
    };
  });
  return { hits, offset, more: ids.length === count };
}

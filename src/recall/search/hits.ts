/** Turns memories into hits and their rows: cuts an excerpt of each, drops repeats, and demotes what may be stale. */

import { quote } from "../../core/frame.ts";
import { BUILTIN, type Memory, OUTPUT_TYPES } from "../../core/memory.ts";
import type { Place } from "../../core/place.ts";
import { formatDay } from "../../core/time.ts";
import { type Judgement, judgeInCheckout } from "../../freshness/freshness.ts";
import { type Db, selectColumn } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import { listCaveats, readTokens } from "../label.ts";
import { chooseHeading, cutExcerpt, dropEllipsis, ERROR_LINE } from "./excerpt.ts";
import type { Targets } from "./matches.ts";
import type { Ranked } from "./rank.ts";

/** The best hits are the likeliest to hold the answer, so they get more of the page. */
const EXCERPT = { mostChars: 520, leastChars: 260, charsPerPoint: 100 };
/** A row with over `leastWords` different words is a near-copy when at most `newShare` of them are new. */
const NEAR_COPY = { leastWords: 12, newShare: 0.3 };
/** Subtracted from the score of a memory that may be stale or is filler. Not fitted: the labelled data lacks these. */
const PENALTIES = { current: 0, changed: 0.7, gone: 2, unmerged: 0.4, superseded: 2, filler: 1.5 };
/** Hits are loaded and judged for freshness, which reads files, in groups of this many. */
const HITS_PER_BATCH = 10;
/** To find repeats, each hit is compared with this many before it. */
const COMPARED_HITS = 40;

export interface Hit extends Judgement {
  /** The whole sentences or lines that best match, without the title. Empty when the title says it all. Not escaped. */
  excerpt: string;
  /** The query's words, for highlighting. */
  targets: Targets;
  /** The log probability that this hit is the answer. 0 in a list by time. */
  score: number;
  weak?: boolean;
}

/** Hits for memories that were not ranked. Without `targets`, each excerpt is the start of the text. */
export function toHits(db: Db, memories: Memory[], place?: Place, maxChars = 400, targets: Targets = new Map()): Hit[] {
  return judgeInCheckout(db, memories, place).map((judged) => {
    const excerpt = cutExcerpt(judged.memory, targets, { maxChars });
    return { ...judged, excerpt, targets, score: 0 };
  });
}

/** Loads and judges a group of ranked memories, and moves those in doubt down. */
function judgeGroup(db: Db, group: Ranked[], place?: Place): Omit<Hit, "excerpt">[] {
  const byId = new Map(group.map((each) => [each.id, each]));
  const judged = judgeInCheckout(db, memoriesById(db, [...byId.keys()]), place).map((each) => {
    const { score, weak, features, targets, superseded } = byId.get(each.memory.id) as Ranked;
    const penalty =
      PENALTIES[each.freshness ?? "current"] +
      (each.unmerged ? PENALTIES.unmerged : 0) +
      (superseded ? PENALTIES.superseded : 0) +
      (features.narration || repeatsReply(each.memory) ? PENALTIES.filler : 0);
    return { ...each, weak, targets, score: score - penalty };
  });
  return judged.sort((a, b) => b.score - a.score);
}

/** Removes what may differ between two copies of a text: letter case, punctuation and timings. */
function normalise(text: string): string {
  return ` ${text} `
    .toLowerCase()
    .replace(/\d\.\d+m?s\b/g, "")
    .replace(/[\s!-/:-@[-`{-~…]{2,}|[\t\n!-/:-@[-`{-~…]/g, " ");
}

/** The built-in observer's outcomes and summaries only repeat the start of the agent's reply. */
function repeatsReply({ kind, role, observer }: Memory): boolean {
  return observer === BUILTIN && (role === "outcome" || kind === "summary");
}

/** Whether `memory` repeats the turn or session that `shown` is from, or both are output of one call or command. */
function isSameThing(shown: Memory, memory: Memory): boolean {
  const { kind, type, title, turnId, sessionId, time } = memory;
  if (repeatsReply(memory))
    return turnId ? shown.turnId === turnId && shown.type === "reply" : shown.sessionId === sessionId;
  const sameCall = shown.turnId === turnId && shown.type === type && shown.title === title;
  return kind === "passage" && OUTPUT_TYPES.includes(type) && sameCall && (type === "run" || shown.time === time);
}

/** Whether nearly all words of a text, and all its numbers, are among `said`. */
function isNearCopy(words: string[], said: Set<string>): boolean {
  const others = words.filter((word) => !said.has(word));
  return others.length <= words.length * NEAR_COPY.newShare && !others.some((word) => /\d/.test(word));
}

/** For output of a failed command, the passage that has its error line, preferring `memory` itself. */
function findFailure(db: Db, memory: Memory): Memory | undefined {
  if (memory.kind !== "passage" || memory.type !== "run") return undefined;
  const sql = `SELECT v.memory_id FROM evidence own CROSS JOIN events e ON e.id = own.event_id
    CROSS JOIN evidence v ON v.event_id = e.id WHERE own.memory_id = ? AND e.call ->> 'failed'`;
  const passages = memoriesById(db, selectColumn(db, sql, memory.id)).filter(({ kind }) => kind === "passage");
  return passages.length > 0 ? [memory, ...passages].find(({ text }) => ERROR_LINE.test(text)) : undefined;
}

/** Each excerpt leaves out what earlier hits of its project said, and a hit with nothing new is left out itself. */
export function* listHits(db: Db, ranked: IteratorObject<Ranked>, place?: Place): Generator<Hit> {
  const earlier: { memory: Memory; said: string; words: Set<string> }[] = [];
  let best: number | undefined;
  for (const judged of ranked.chunks(HITS_PER_BATCH).flatMap((group) => judgeGroup(db, group, place))) {
    const { targets, score } = judged;
    const failure = findFailure(db, judged.memory);
    const memory = failure ?? judged.memory;
    best ??= score;
    const others = earlier.slice(-COMPARED_HITS).filter((other) => other.memory.projectId === memory.projectId);
    if (others.some((other) => isSameThing(other.memory, memory))) continue;
    const told = others.map(({ said }) => said).join("\n");
    const chars = Math.max(EXCERPT.leastChars, EXCERPT.mostChars - EXCERPT.charsPerPoint * Math.max(0, best - score));
    const excerpt = cutExcerpt(memory, targets, {
      maxChars: Math.max(chars / 2, chars - memory.title.length),
      failed: failure !== undefined,
      isKnown: (sentence) => told.includes(normalise(sentence)),
    });
    // A passage's title only says where it came from.
    const news = memory.kind === "passage" && excerpt ? [excerpt] : [memory.title, excerpt];
    if (news.every((text) => !text || told.includes(normalise(text)))) continue;
    const said = normalise(`${memory.title} ${excerpt}`);
    const words = new Set(said.split(" "));
    if (words.size > NEAR_COPY.leastWords && others.some((other) => isNearCopy([...words], other.words))) continue;
    earlier.push({ memory, said, words });
    yield { ...judged, memory, excerpt };
  }
}

/** `tokens` adds what reading the full record would cost, and `projects` names the hit's project. */
export type RowLayout = { tokens?: boolean; projects?: boolean };

/** One hit on one line: `#12 2027-01-31 decision (caveats): the fact`. */
export function renderRow(hit: Hit, layout: RowLayout = {}): string {
  const { memory, excerpt, freshness, unmerged } = hit;
  const notes = listCaveats(memory, freshness, unmerged);
  if (layout.tokens) notes.push(`~${readTokens(memory)} tokens`);
  const label = [`#${memory.id}`, formatDay(memory.time), layout.projects && memory.project, memory.type];
  const title = excerpt ? chooseHeading(memory) : memory.title;
  const fact = [excerpt.includes(dropEllipsis(title)) ? "" : title, excerpt].filter(Boolean).join(" — ");
  return quote(`${label.filter(Boolean).join(" ")}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}: ${fact}`);
}

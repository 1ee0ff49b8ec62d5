/** From ranked memories to what is shown: an excerpt of each, no near-copies, and what may be stale further down. */
import type { Freshness, Memory } from "../../core/memory.ts";
import type { Place } from "../../core/place.ts";
import { branchNoteOf, freshnessOf } from "../../freshness/freshness.ts";
import { findProject } from "../../projects/projects.ts";
import type { Db } from "../../store/database.ts";
import { excerptOf } from "./excerpt.ts";
import type { Ranked } from "./score.ts";
import { type Marks, matchedIn, NO_MARKS } from "./spots.ts";

/** The best hits are the likeliest to hold the answer, so they get more of the page. */
const LEADING_HITS = 8;
const LEADING_CHARS = 400;
const EXCERPT_CHARS = 180;
const FRESHNESS_FACTORS = { current: 1, changed: 0.85, gone: 0.6 };
const UNMERGED_FACTOR = 0.9;
/** How many hits before it a passage is compared with. */
const COMPARED_HITS = 40;

export interface Hit {
  memory: Memory;
  /** The whole sentences or lines that best match, without the title. Empty when the title says it all. Not defused. */
  excerpt: string;
  /** The words of the title and excerpt that matched, as they are spelled there, for highlighting. */
  readonly matched: string[];
  freshness: Freshness | null;
  /** The branch that it was made on, when `place` has not merged that. */
  unmerged: string | null;
  /** A passage that says only what earlier hits said between them. Text that is paid for leaves it out. */
  redundant?: boolean;
}

export type Judged = Ranked & Pick<Hit, "freshness" | "unmerged">;

/** Judges the memories of the project at `place` against it, and lowers the scores of those in doubt. */
export function judge(db: Db, group: Ranked[], place?: Place): Judged[] {
  const projectId = place && findProject(db, place)?.id;
  const local = group.map(({ memory }) => memory).filter((memory) => memory.projectId === projectId);
  const [states, branches] =
    place && local.length > 0 ? [freshnessOf(db, place, local), branchNoteOf(db, place, local)] : [];
  return group.map(({ memory, score }) => {
    const [freshness, unmerged] = [states?.get(memory.id) ?? null, branches?.get(memory.id) ?? null];
    return {
      memory,
      freshness,
      unmerged,
      score: score * FRESHNESS_FACTORS[freshness ?? "current"] * (unmerged ? UNMERGED_FACTOR : 1),
    };
  });
}

export function hitOf(
  { memory, freshness, unmerged }: Judged,
  marks: Marks,
  excerptChars: number = LEADING_CHARS,
  isKnown?: (unit: string) => boolean,
): Hit {
  const excerpt = excerptOf(memory, marks, Math.max(excerptChars / 2, excerptChars - memory.title.length), isKnown);
  return {
    memory,
    excerpt,
    freshness,
    unmerged,
    get matched() {
      return matchedIn(`${memory.title} ${excerpt}`, marks);
    },
  };
}

/** Without what differs between two tellings of one thing: case, punctuation and timings. */
function gist(text: string): string {
  return ` ${text} `
    .toLowerCase()
    .replace(/\d\.\d+m?s\b/g, "")
    .replace(/[\s!-/:-@[-`{-~…]{2,}|[\t\n!-/:-@[-`{-~…]/g, " ");
}

/** Each excerpt leaves out what earlier hits of its project said, and a hit with nothing new is left out itself. */
export function* distinct(judged: Iterable<Judged>, marks: Marks): Generator<Hit> {
  const earlier: { memory: Memory; said: string }[] = [];
  for (const each of judged) {
    const { memory } = each;
    const chars = earlier.length < LEADING_HITS ? LEADING_CHARS : EXCERPT_CHARS;
    const others = earlier.slice(-COMPARED_HITS).filter((other) => other.memory.projectId === memory.projectId);
    const told = others.map(({ said }) => said).join("\n");
    const isKnown = (unit: string): boolean => told.includes(gist(unit));
    let hit = hitOf(each, marks, chars, isKnown);
    // A passage's title only says where it came from.
    const point = ({ excerpt }: Hit): string => gist(excerpt || memory.title);
    if (!hit.excerpt || told.includes(point(hit))) {
      const whole = hitOf(each, marks, chars);
      const said = memory.kind === "passage" ? point(whole) : gist(memory.title);
      if (others.some((other) => other.memory.kind === memory.kind && other.said.includes(said))) continue;
      if (memory.kind === "passage" && (whole.excerpt || told.includes(said)))
        hit = Object.assign(whole, { redundant: true });
    }
    earlier.push({ memory, said: gist(`${memory.title} ${hit.excerpt}`) });
    yield hit;
  }
}

/** Hits for memories that were not found by a query. Each excerpt is the start of the text. */
export function toHits(db: Db, memories: Memory[], place?: Place, excerptChars?: number): Hit[] {
  const ranked = memories.map((memory) => ({ memory, score: 0 }));
  return judge(db, ranked, place).map((each) => hitOf(each, NO_MARKS, excerptChars));
}

/** Search results as text, for people and agents. */
import { quote } from "../../core/frame.ts";
import { byteLength, clip } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { listCaveats, readTokens } from "../label.ts";
import { chooseHeading, dropEllipsis } from "./excerpt.ts";
import type { Hit, Results } from "./search.ts";

interface Layout {
  /** For the whole text, the closing line included. */
  budgetBytes: number;
  /** Adds what reading each full record would cost. */
  tokens?: boolean;
  /** Names each hit's project. */
  projects?: boolean;
  /** The closing line when there is more, given the offset of the first hit that was left out. */
  more?(offset: number): string;
}

/** One hit on one line: `#12 2027-01-31 decision (caveats): the fact`. */
export function renderRow(hit: Hit, layout: Pick<Layout, "tokens" | "projects"> = {}): string {
  const { memory, excerpt, freshness, unmerged } = hit;
  const notes = listCaveats(memory, freshness, unmerged);
  if (layout.tokens) notes.push(`~${readTokens(memory)} tokens`);
  const label = [`#${memory.id}`, formatDay(memory.time), layout.projects && memory.project, memory.type];
  const title = excerpt ? chooseHeading(memory) : memory.title;
  const fact = [excerpt.includes(dropEllipsis(title)) ? "" : title, excerpt].filter(Boolean).join(" — ");
  return quote(`${label.filter(Boolean).join(" ")}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}: ${fact}`);
}

/** As many whole rows as fit, best first. Empty when there are no hits. */
export function renderHits({ hits, offset, more, weak, corrected }: Results, layout: Layout): string {
  const notices: string[] = [];
  if (corrected && hits.length > 0) notices.push(`Showing results for: ${clip(quote(corrected), 100)}`);
  if (weak && hits.length > 0) notices.push("Nothing matches well; try other words. The closest:");
  let room = layout.budgetBytes - byteLength([...notices, layout.more?.(offset + hits.length)].join("\n"));
  const rows: string[] = [];
  for (const hit of hits) {
    const row = renderRow(hit, layout);
    const fits = byteLength(row) < room;
    if (!fits && rows.length > 0) break;
    // A page always moves on by one hit, and a UTF-16 unit takes at most three bytes.
    rows.push(fits ? row : clip(row, Math.floor((room - 1) / 3)));
    room -= byteLength(row) + 1;
  }
  const closing = (more || rows.length < hits.length) && layout.more?.(offset + rows.length);
  return [...notices, ...rows, ...(closing ? [closing] : [])].join("\n");
}

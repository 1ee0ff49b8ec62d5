import { CODE_TYPES, MEMORY_KINDS, type Memory, ROLES } from "../../core/memory.ts";
import { allValues, parseChoice } from "../../core/typed.ts";
import type { Hit } from "../../recall/search/hits.ts";
import { ORDERS, PAGE_CHARS, renderHits, search } from "../../recall/search/search.ts";
import { closeLeavingWal } from "../../store/database.ts";
import { command, currentSettings } from "../context.ts";
import { inform } from "../terminal.ts";

const TYPES = [...new Set([...ROLES, ...CODE_TYPES])].join(", ");
const TYPE_HINT = ` --type is ${TYPES} or a mode's own, and --kind is ${MEMORY_KINDS.join(", ")}.`;

/** For an observation, its title, facts and narrative without repeats, since any of them may hold the answer. */
function joinWording({ kind, title, facts, text }: Memory): string {
  if (kind !== "observation") return text;
  const parts = [...new Set([title, ...facts, text])];
  return parts
    .filter((part) => part && !parts.some((other) => other !== part && other.startsWith(part.replace(/…$/, ""))))
    .join("\n");
}

function toJson({ memory, excerpt, freshness, unmerged }: Hit): object {
  const { id, kind, type, role, title, facts, concepts, session, project, host, branch, files, supersededBy } = memory;
  const content = { id, kind, type, role, title, text: joinWording(memory), excerpt, facts, concepts, files };
  const origin = { session, project, host, branch, time: new Date(memory.time).toISOString() };
  return { ...content, ...origin, freshness, unmerged, superseded: memory.supersededAt !== null, supersededBy };
}

command("search [...query]", "Search memory by words and meaning; with no query, list recent work")
  .filters()
  .repeatable("--or <query>", "Another wording of the same question; may be repeated")
  .option("--order <order>", "relevance (the default), newest or oldest")
  .count("--limit <count>", "Print this many hits, instead of the close ones in up to 4,000 characters")
  .count("--offset <count>", "Skip this many hits", 0)
  .flag("--json", "Print the hits as JSON")
  .example("mem search why did we drop the retry loop")
  .example(`mem search '"connection refused"' --since 2w --file 'src/db/**'`)
  .example("mem search slow start --or 'cold boot latency' --or 'lazy import'", "mem search -- --force-with-lease")
  .withStore("read", async ({ db, filter, project, place, flags }, words: string[]) => {
    const { limit, offset, json, allProjects } = flags;
    const order = parseChoice("--order", flags.order ?? "relevance", ORDERS);
    const query = { ...filter, place, order, limit, offset, text: words.join(" "), or: allValues(flags.or) };
    const results = await search(db, currentSettings(), json ? query : { ...query, pageChars: PAGE_CHARS });
    // An ordinary close would checkpoint the WAL that hooks have written, which waits for the disk.
    closeLeavingWal(db);
    if (results.warning) inform(results.warning);
    if (json) return { results: results.hits.map(toJson), more: results.more, corrected: results.corrected };
    const more = (next: number): string => `More: --offset ${next}. In full: mem show ID`;
    if (results.hits.length > 0) return renderHits(results, { budgetBytes: Infinity, projects: allProjects, more });
    const where = allProjects ? "." : ` in ${(project ?? place).name}. --all-projects looks everywhere.`;
    inform(offset ? "Nothing more found." : `Nothing found${where}${flags.type ? TYPE_HINT : ""}`);
  });

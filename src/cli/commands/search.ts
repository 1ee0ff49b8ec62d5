import { ROLES } from "../../core/facts.ts";
import { CODE_TYPES, MEMORY_KINDS, type Memory } from "../../core/memory.ts";
import { allTyped, parseChoice, parseCount, type Typed } from "../../core/typed.ts";
import { type FilterFlags, parseFilter } from "../../recall/search/filter.ts";
import { renderHits } from "../../recall/search/render.ts";
import { type Hit, ORDERS, PAGE_CHARS, search } from "../../recall/search/search.ts";
import { closeLeavingWal, openForReading } from "../../store/database.ts";
import { command, currentSettings, withFilters } from "../context.ts";
import { note, print, printJson } from "../terminal.ts";

interface Flags extends FilterFlags {
  or?: Typed;
  order?: string;
  limit?: number;
  offset?: number;
  json?: boolean;
  "--": string[];
}

/** An observation's fact is in its title and facts as often as in its narrative. */
function joinWording({ kind, title, facts, text }: Memory): string {
  if (kind !== "observation") return text;
  const parts = [...new Set([title, ...facts, text])];
  return parts
    .filter((part) => part && !parts.some((other) => other !== part && other.startsWith(part.replace(/…$/, ""))))
    .join("\n");
}

function explainNoHits({ allProjects, type, offset }: Flags, project: string): string {
  if (Number(offset) > 0) return "Nothing more found.";
  const types = type
    ? ` --type is ${[...new Set([...ROLES, ...CODE_TYPES])].join(", ")} or a mode's own, and --kind is ${MEMORY_KINDS.join(", ")}.`
    : "";
  return (allProjects ? "Nothing found." : `Nothing found in ${project}. --all-projects looks everywhere.`) + types;
}

function toJson({ memory, excerpt, freshness, unmerged }: Hit): object {
  const { id, kind, type, role, title, facts, concepts, session, project, host, branch, files, supersededBy } = memory;
  const content = { id, kind, type, role, title, text: joinWording(memory), excerpt, facts, concepts, files };
  const origin = { session, project, host, branch, time: new Date(memory.time).toISOString() };
  return { ...content, ...origin, freshness, unmerged, superseded: memory.supersededAt !== null, supersededBy };
}

async function run(words: string[], flags: Flags): Promise<void> {
  const order = parseChoice("--order", String(flags.order ?? "relevance"), ORDERS);
  const [limit, offset] = [parseCount("--limit", flags.limit, 1), parseCount("--offset", flags.offset, 0)];
  using db = openForReading();
  const { filter, place, project } = parseFilter(db, flags);
  const text = [...words, ...flags["--"]].join(" ");
  const page = { order, limit, offset, pageChars: flags.json ? undefined : PAGE_CHARS };
  const results = await search(db, currentSettings(), { ...filter, ...page, text, or: allTyped(flags.or), place });
  // Folding in what hooks have written would wait for the disk.
  closeLeavingWal(db);
  if (results.warning) note(results.warning);
  if (flags.json)
    return printJson({ results: results.hits.map(toJson), more: results.more, corrected: results.corrected });
  if (results.hits.length === 0) return note(explainNoHits(flags, project?.name ?? place.name));
  print(
    renderHits(results, {
      budgetBytes: Infinity,
      projects: flags.allProjects,
      more: (next) => `More: --offset ${next}. In full: mem show ID`,
    }),
  );
}

withFilters(command("search [...query]", "Search memory by words and meaning; with no query, list recent work"))
  .option("--or <query>", "Another wording of the same question; may be repeated")
  .option("--order <order>", "relevance (the default), newest or oldest")
  .option("--limit <count>", "Print this many hits, instead of the close ones in up to 4,000 characters")
  .option("--offset <count>", "Skip this many hits")
  .option("--json", "Print the hits as JSON")
  .example("  $ mem search why did we drop the retry loop")
  .example(`  $ mem search '"connection refused"' --since 2w --file 'src/db/**'`)
  .example("  $ mem search slow start --or 'cold boot latency' --or 'lazy import'")
  .example("  $ mem search -- --force-with-lease")
  .action(run);

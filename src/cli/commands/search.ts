import type { CAC } from "cac";
import { CODE_TYPES, MEMORY_KINDS, type Memory } from "../../core/memory.ts";
import { choiceOf, countOf } from "../../core/typed.ts";
import { type FilterFlags, filterOf } from "../../recall/search/filter.ts";
import { renderHits } from "../../recall/search/render.ts";
import { type Hit, ORDERS, search } from "../../recall/search/search.ts";
import { closeLeavingWal, openForReading } from "../../store/database.ts";
import { currentSettings, withFilters } from "../context.ts";
import { note, print, printJson } from "../terminal.ts";

/** A page ends with its last whole row, so it comes to about 4,000. */
const PAGE_BYTES = 4200;

interface Flags extends FilterFlags {
  order?: string;
  limit?: number;
  offset?: number;
  json?: boolean;
  "--": string[];
}

/** An observation's fact is in its title and facts as often as in its narrative. */
function wholeText({ kind, title, facts, text }: Memory): string {
  if (kind !== "observation") return text;
  const parts = [...new Set([title, ...facts, text])];
  return parts
    .filter((part) => part && !parts.some((other) => other !== part && other.startsWith(part.replace(/…$/, ""))))
    .join("\n");
}

function nothingFound({ allProjects, type }: Flags, project: string): string {
  const types = type
    ? ` --type is ${CODE_TYPES.join(", ")} or a mode's own, and --kind is ${MEMORY_KINDS.join(", ")}.`
    : "";
  return (allProjects ? "Nothing found." : `Nothing found in ${project}. --all-projects looks everywhere.`) + types;
}

function toJson({ memory, excerpt, freshness, unmerged }: Hit): object {
  const { id, kind, type, title, facts, concepts, session, project, host, branch, files, supersededBy } = memory;
  const time = new Date(memory.time).toISOString();
  const superseded = memory.supersededAt !== null;
  return {
    id,
    kind,
    type,
    title,
    text: wholeText(memory),
    session,
    project,
    host,
    time,
    files,
    freshness,
    excerpt,
    facts,
    concepts,
    branch,
    unmerged,
    superseded,
    supersededBy,
  };
}

async function run(words: string[], flags: Flags): Promise<void> {
  const order = choiceOf("--order", String(flags.order ?? "relevance"), ORDERS);
  const [limit, offset] = [countOf("--limit", flags.limit, 1), countOf("--offset", flags.offset, 0)];
  using db = openForReading();
  const { filter, place, project } = filterOf(db, flags);
  const text = [...words, ...flags["--"]].join(" ");
  const pageBytes = flags.json ? undefined : PAGE_BYTES;
  const results = await search(db, currentSettings(), { ...filter, text, order, limit, offset, pageBytes, place });
  // Folding in what hooks have written would wait for the disk.
  closeLeavingWal(db);
  if (results.warning) note(results.warning);
  if (flags.json) return printJson({ results: results.hits.map(toJson), more: results.more });
  if (results.hits.length === 0) return note(nothingFound(flags, project?.name ?? place.name));
  print(
    renderHits(results, {
      budgetBytes: limit ? Infinity : PAGE_BYTES,
      projects: flags.allProjects,
      more: (next) => `More: --offset ${next}. In full: mem show ID`,
    }),
  );
}

export default function register(cli: CAC): void {
  withFilters(cli.command("search [...query]", "Search memory by words and meaning; with no query, list recent work"))
    .option("--order <order>", "relevance (the default), newest or oldest")
    .option("--limit <count>", "Print this many hits, instead of about 4,000 characters")
    .option("--offset <count>", "Skip this many hits")
    .option("--json", "Print the hits as JSON")
    .example("  $ mem search why did we drop the retry loop")
    .example(`  $ mem search '"connection refused"' --since 2w --file 'src/db/**'`)
    .example("  $ mem search -- --force-with-lease")
    .action(run);
}

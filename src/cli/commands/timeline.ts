import type { CAC } from "cac";
import { locate } from "../../core/place.ts";
import { countOf } from "../../core/typed.ts";
import { judgedJson } from "../../freshness/standing.ts";
import { DEFAULT_DEPTH, MAX_DEPTH, renderTimeline, timelineOf } from "../../history/timeline.ts";
import { openForReading } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { print, printJson } from "../terminal.ts";

function run(id: string, flags: { before?: number; after?: number; json?: boolean }): void {
  const depth = { before: countOf("--before", flags.before, 0), after: countOf("--after", flags.after, 0) };
  using db = openForReading();
  const timeline = timelineOf(db, requireMemory(db, id), depth, locate(process.cwd()));
  const { anchorId, entries, earlier, later } = timeline;
  if (flags.json) printJson({ anchor: anchorId, results: entries.map(judgedJson), earlier, later });
  else print(renderTimeline(timeline, { budgetBytes: Infinity, around: (end) => `mem timeline ${end}` }));
}

export default function register(cli: CAC): void {
  const range = `(${DEFAULT_DEPTH} by default, at most ${MAX_DEPTH})`;
  cli
    .command("timeline <id>", "Print what came before and after a memory")
    .option("--before <count>", `How many earlier ones ${range}`)
    .option("--after <count>", `How many later ones ${range}`)
    .option("--json", "Print the timeline as JSON")
    .example("  $ mem timeline 42 --before 10")
    .action(run);
}

import { parseCount } from "../../core/typed.ts";
import { judgedJson } from "../../freshness/judged.ts";
import { DEFAULT_DEPTH, type Depth, MAX_DEPTH, readTimeline, renderTimeline } from "../../history/timeline.ts";
import { requireMemory } from "../../store/memories.ts";
import { command, type Flags, type Opened, withStore } from "../context.ts";
import { print, printJson } from "../terminal.ts";

function run({ db, place }: Opened, id: string, flags: Flags & Depth): void {
  const depth = { before: parseCount("--before", flags.before, 0), after: parseCount("--after", flags.after, 0) };
  const timeline = readTimeline(db, requireMemory(db, id), depth, place);
  const { anchorId, entries, earlier, later } = timeline;
  if (flags.json) printJson({ anchor: anchorId, results: entries.map(judgedJson), earlier, later });
  else print(renderTimeline(timeline, { budgetBytes: Infinity, around: (end) => `mem timeline ${end}` }));
}

command("timeline <id>", "Print what came before and after a memory")
  .option("--before <count>", `How many earlier ones (${DEFAULT_DEPTH} by default, at most ${MAX_DEPTH})`)
  .option("--after <count>", `How many later ones (${DEFAULT_DEPTH} by default, at most ${MAX_DEPTH})`)
  .option("--json", "Print the timeline as JSON")
  .example("  $ mem timeline 42 --before 10")
  .action(withStore(run));

import { judgementToJson } from "../../freshness/freshness.ts";
import { DEFAULT_DEPTH, MAX_DEPTH, readTimeline, renderTimeline } from "../../history/timeline.ts";
import { requireMemory } from "../../store/memories.ts";
import { command } from "../context.ts";

command("timeline <id>", "Print what came before and after a memory")
  .count("--before <count>", `How many earlier ones (${DEFAULT_DEPTH} by default, at most ${MAX_DEPTH})`, 0)
  .count("--after <count>", `How many later ones (${DEFAULT_DEPTH} by default, at most ${MAX_DEPTH})`, 0)
  .flag("--json", "Print the timeline as JSON")
  .example("mem timeline 42 --before 10")
  .withStore("read", ({ db, place, flags }, id: string) => {
    const timeline = readTimeline(db, requireMemory(db, id), flags, place);
    const { anchorId, entries, earlier, later } = timeline;
    if (flags.json) return { anchor: anchorId, results: entries.map(judgementToJson), earlier, later };
    return renderTimeline(timeline, { budgetBytes: Infinity, around: (end) => `mem timeline ${end}` });
  });

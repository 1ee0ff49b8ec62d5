import type { CAC } from "cac";
import { countOf } from "../../core/typed.ts";
import { readStory, renderStory } from "../../history/why.ts";
import { type ProjectFlags, scopeOf } from "../../projects/typed.ts";
import { openUpToDate, PROJECT_OPTION } from "../context.ts";
import { print, printJson } from "../terminal.ts";

export default function register(cli: CAC): void {
  cli
    .command("why <file>", "Tell who asked for a file, a :line or a :symbol, why, and what was committed or reverted")
    .option(...PROJECT_OPTION)
    .option("--limit <count>", "How many of the latest changes (12 by default)")
    .option("--json", "Print JSON")
    .example("  $ mem why src/cart.ts:42")
    .example("  $ mem why src/cart.ts:Cart.add")
    .action(async (typed: string, flags: ProjectFlags & { limit?: number; json?: boolean }) => {
      using db = await openUpToDate();
      const { project, place } = scopeOf(db, flags);
      const story = await readStory(db, project?.id ?? 0, place, String(typed), countOf("--limit", flags.limit, 1));
      if (flags.json) printJson(story);
      else print(renderStory(story));
    });
}

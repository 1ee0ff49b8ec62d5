import { parseCount } from "../../core/typed.ts";
import { readStory, renderStory } from "../../history/why.ts";
import { command, type Flags, type Opened, openUpToDate, PROJECT_OPTION, withStore } from "../context.ts";
import { print, printJson } from "../terminal.ts";

async function run({ db, project, place }: Opened, typed: string, flags: Flags): Promise<void> {
  const story = await readStory(db, project?.id ?? 0, place, String(typed), parseCount("--limit", flags.limit, 1));
  if (flags.json) printJson(story);
  else print(renderStory(story));
}

command("why <file>", "Tell who asked for a file, a :line or a :symbol, why, and what was committed or reverted")
  .option(...PROJECT_OPTION)
  .option("--limit <count>", "How many of the latest changes (12 by default)")
  .option("--json", "Print JSON")
  .example("  $ mem why src/cart.ts:42")
  .example("  $ mem why src/cart.ts:Cart.add")
  .action(withStore(run, openUpToDate));

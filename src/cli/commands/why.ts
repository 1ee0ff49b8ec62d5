import { readStory, renderStory } from "../../history/why.ts";
import { command, PROJECT } from "../context.ts";

command("why <file>", "Tell who asked for a file, a :line or a :symbol, why, and what was committed or reverted")
  .option(...PROJECT)
  .count("--limit <count>", "How many of the latest changes (12 by default)")
  .flag("--json", "Print JSON")
  .example("mem why src/cart.ts:42", "mem why src/cart.ts:Cart.add")
  .withStore("read latest", async ({ db, project, place, flags }, target: string) => {
    const story = await readStory(db, project?.id ?? 0, place, target, flags.limit);
    return flags.json ? story : renderStory(story);
  });

import { wakeDrain } from "../../capture/wake.ts";
import { UsageError } from "../../core/errors.ts";
import { editMemory } from "../../curate/edit.ts";
import { scrubNote } from "../../privacy/note.ts";
import { actOnEach } from "../acting.ts";
import { command } from "../context.ts";
import { speaker } from "../speaker.ts";
import { note } from "../terminal.ts";

type Typed = string | number;
type Flags = { title?: Typed; text?: Typed; type?: Typed; fact?: Typed | Typed[] };

command("edit <id> [...title]", "Correct a memory in place")
  .option("--title <title>", "The line that briefings show")
  .option("--text <text>", "Its narrative")
  .option("--fact <fact>", "Replaces its facts; repeat it for each one")
  .option("--type <type>", "Its type")
  .example('  $ mem edit 42 "The API listens on port 8080"')
  .action(async (id: string, words: string[], flags: Flags) => {
    const edit = {
      title: flags.title?.toString() ?? (words.join(" ") || undefined),
      text: flags.text?.toString(),
      type: flags.type?.toString(),
      facts: flags.fact === undefined ? undefined : [flags.fact].flat().map(String),
    };
    if (Object.values(edit).every((value) => value === undefined))
      throw new UsageError("give a new title, --text, --fact or --type");
    const { removed } = scrubNote(Object.values(edit).flat().join("\n"));
    await actOnEach([id], "Edited", (db, memory) => editMemory(db, memory, edit, speaker()));
    if (removed) note(removed);
    wakeDrain();
  });

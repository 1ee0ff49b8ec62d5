import { UsageError } from "../../core/errors.ts";
import { changeEach } from "../../curate/acts.ts";
import { editMemory } from "../../curate/edit.ts";
import { scrubNote } from "../../privacy/note.ts";
import { reportChanged } from "../acting.ts";
import { command, whoRuns } from "../context.ts";
import { inform } from "../terminal.ts";

command("edit <id> [...title]", "Correct a memory in place")
  .option("--title <title>", "The line that briefings show")
  .option("--text <text>", "Its narrative")
  .repeatable("--fact <fact>", "Replaces its facts; repeat it for each one")
  .option("--type <type>", "Its type")
  .example('mem edit 42 "The API listens on port 8080"')
  .withStore("write", async (context, id: string, words: string[]) => {
    const { title = words.join(" ") || undefined, text, type, fact } = context.flags;
    const edit = { title, text, type, facts: typeof fact === "string" ? [fact] : fact };
    if (Object.values(edit).every((value) => value === undefined))
      throw new UsageError("give a new title, --text, --fact or --type");
    const edited = changeEach(context.db, [id], (memory) => editMemory(context.db, memory, edit, whoRuns()));
    await reportChanged(context, "Edited", edited);
    const { removed } = scrubNote(Object.values(edit).flat().join("\n"));
    if (removed) inform(removed);
  });

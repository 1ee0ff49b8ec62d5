/** What the commands that change memories by their ids have in common. */
import { MemError } from "../core/errors.ts";
import { quoteStart } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { changeEach } from "../curate/acts.ts";
import { warnOfLeftOut } from "../curate/remember.ts";
import type { Db } from "../store/database.ts";
import { type Context, whoRuns } from "./context.ts";
import { inform, print } from "./terminal.ts";

/** Prints a line for each memory, and warns when the briefing no longer holds all the user's own items. */
export async function reportChanged({ db, place }: Context, done: string, memories: Memory[]): Promise<void> {
  for (const { id, title, text } of memories) print(`${done} #${id}: ${quoteStart(title || text, 100)}`);
  const current = memories.filter(({ status }) => status === "current");
  const own = current.find(({ pinned, provenance }) => pinned || provenance === "user");
  const warning = own && (await warnOfLeftOut(db, own, place));
  if (warning) inform(warning);
}

type Action = (context: Context, ids: string[]) => Promise<void>;

/** The action of a command that an agent must not run in the user's name. */
export function actAsUser(verb: string, done: string, act: (db: Db, id: number) => void): Action {
  return (context, ids) => {
    if (whoRuns() === "agent")
      throw new MemError(`only the user can ${verb} a memory, in their own terminal or in \`mem view\``);
    const changed = changeEach(context.db, ids, ({ id }) => act(context.db, id));
    return reportChanged(context, done, changed);
  };
}

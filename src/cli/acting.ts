import { MemError } from "../core/errors.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { locate } from "../core/place.ts";
import { clip } from "../core/text.ts";
import { type Db, openDatabase, write } from "../store/database.ts";
import { requireMemory } from "../store/memories.ts";
import { speaker } from "./speaker.ts";
import { note, print } from "./terminal.ts";

/** For acts that an agent must not make in the user's name. */
export function requireUser(verb: string): void {
  if (speaker() === "agent")
    throw new MemError(`only the user can ${verb} a memory, in their own terminal or in \`mem view\``);
}

/** Does one thing to every memory named, or to none if one of them is refused, and says so in a line for each. */
export async function actOnEach(ids: string[], done: string, act: (db: Db, memory: Memory) => void): Promise<void> {
  using db = openDatabase();
  const memories = ids.map((typed) => requireMemory(db, typed));
  write(db, () => {
    for (const memory of memories) act(db, memory);
  });
  const changed = ids.map((typed) => requireMemory(db, typed));
  for (const { id, title, text } of changed) print(`${done} #${id}: ${clip(quote(title || text), 100)}`);
  const told = changed.find(
    ({ status, pinned, provenance }) => status === "current" && (pinned || provenance === "user"),
  );
  const warning =
    told && (await (await import("../curate/left-out.ts")).warnOfLeftOut(db, told, locate(process.cwd())));
  if (warning) note(warning);
}

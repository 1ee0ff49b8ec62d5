import { setPinned } from "../curate/edit.ts";
import { openDatabase } from "../store/database.ts";
import { requireMemory } from "../store/memories.ts";
import { print } from "./terminal.ts";

export function pinAll(ids: string[], pinned: boolean): void {
  using db = openDatabase();
  for (const { id } of ids.map((typed) => requireMemory(db, typed))) {
    setPinned(db, id, pinned);
    print(`${pinned ? "Pinned" : "Unpinned"} #${id}.`);
  }
}

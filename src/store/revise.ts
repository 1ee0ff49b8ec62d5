import type { Db } from "./database.ts";
import { updateMemory } from "./memories.ts";

export { type Revision, readHistory } from "./memories.ts";
export { mayRevise, withdrawMemory } from "./supersede.ts";

export function reviseMemory(db: Db, id: number, { weight }: { weight: number; time: number; observer: string }): void {
  updateMemory(db, id, { weight });
}

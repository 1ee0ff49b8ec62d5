/** Which of a prompt's matches are worth the agent's attention unasked. */
import type { MemoryFilter } from "../../store/filter.ts";
import { mayTell } from "../proved.ts";
import type { Hit } from "../search/hits.ts";
import { recallForPrompt } from "../search/prompt.ts";
import type { Audience } from "./audience.ts";

const MOST_HITS = 3;

/** Slices of diffs and searches are fragments, and the code itself is at hand. */
function standsAlone({ memory }: Hit): boolean {
  return memory.kind !== "passage" || ["reply", "prompt", "run"].includes(memory.type);
}

export function recallOnPrompt({ db, place }: Audience, prompt: string, filter: MemoryFilter): Hit[] {
  return recallForPrompt(db, prompt, filter, place)
    .filter((hit) => mayTell(hit.memory) && standsAlone(hit))
    .slice(0, MOST_HITS);
}

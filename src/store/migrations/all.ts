import { citations } from "./citations.ts";
import { journal } from "./journal.ts";
import { memories } from "./memories.ts";
import { refine } from "./refine.ts";
import { search } from "./search.ts";
import { transfer } from "./transfer.ts";
import { vectors } from "./vectors.ts";

/** In order; `PRAGMA user_version` counts those that have run. Add to the end, and never edit one that was released. */
export const MIGRATIONS: string[] = [journal, memories, search, vectors, citations, refine, transfer];

import { acts } from "./acts.ts";
import { briefing } from "./briefing.ts";
import { citations } from "./citations.ts";
import { facts } from "./facts.ts";
import { history } from "./history.ts";
import { journal } from "./journal.ts";
import { knowledge } from "./knowledge.ts";
import { memories } from "./memories.ts";
import { notes } from "./notes.ts";
import { passages } from "./passages.ts";
import { refine } from "./refine.ts";
import { search } from "./search.ts";
import { speakers } from "./speakers.ts";
import { transfer } from "./transfer.ts";
import { vectors } from "./vectors.ts";

const RELEASE_0_1 = [journal, memories, search, vectors, citations, refine, transfer];
const RELEASE_0_2 = [facts, speakers, acts, passages, briefing, knowledge, history];

/** In order; `PRAGMA user_version` counts those that have run. Add to the end, and never edit one that was released. */
export const MIGRATIONS: string[] = [...RELEASE_0_1, ...RELEASE_0_2, notes];

import { choice, flag, integer, list } from "./declare.ts";

/** The most that one hook injects. Every known host passes this much to the model whole. */
export const CONTEXT_CEILING_BYTES = 10_000;

export const briefing = {
  contextBudget: integer(4000, [0, CONTEXT_CEILING_BYTES], {
    help: "The briefing's size in UTF-8 bytes. 0 turns the briefing off.",
  }),
  contextObservations: integer(50, [0, 200], {
    help: "The most facts in the briefing, apart from pins, rules and your notes.",
  }),
  contextSessionCount: integer(10, [0, 50], { help: "How many recent sessions supply the facts that age." }),
  contextObservationTypes: list([], { help: "Brief only facts of these types. Empty means all." }),
  contextObservationConcepts: list([], { help: "Brief only facts with these concepts. Empty means all." }),
  contextFullCount: integer(0, [0, 20], { help: "How many of the newest observations are shown in full." }),
  contextFullField: choice("narrative", ["narrative", "facts"], { help: "What a full observation adds." }),
  contextShowLastSummary: flag(true, { help: "Say where the last session stopped." }),
  contextShowLastMessage: flag(false, { help: "Quote the agent's last reply of the last session." }),
  contextShowOutput: flag(false, { help: "Add a snippet of output under commands and fixes." }),
  contextShowReadTokens: flag(false, { help: "Show what each full record would cost to read." }),
  contextShowWorkTokens: flag(false, { help: "Show the model tokens spent on making each observation." }),
  contextThisHostOnly: flag(false, { help: "Leave out what other hosts recorded." }),
};

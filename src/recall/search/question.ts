/** A query, with all that the keyword index says about it. */
import type { Model } from "../../embed/model.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { idsByTime } from "../listing.ts";
import { type Matches, matchTerms } from "./match.ts";
import { periodOf } from "./period.ts";
import { type Marks, marksOf } from "./spots.ts";
import { termsOf } from "./terms.ts";

const PERIOD_MEMORIES = 20_000;

export interface Question {
  text: string;
  filter: MemoryFilter;
  matches: Matches;
  marks: Marks;
  /** The memories of the period that it names. */
  dated: Set<number>;
  /** Whether a memory holds what was quoted. Undefined when nothing was, or nothing holds it. */
  quoted?(id: number): boolean;
}

/** With a model, related words stand in for the query's own. */
export function askOf(db: Db, text: string, filter: MemoryFilter, model?: Model): Question {
  const matches = matchTerms(db, termsOf(text), filter);
  const required = matches.terms.reduce((bits, term, index) => bits | (term.required ? 1 << index : 0), 0);
  const quoted = (id: number): boolean => ((matches.held[id] ?? 0) & required) === required;
  const period = periodOf(text);
  return {
    text,
    filter,
    matches,
    marks: marksOf(text, matches.terms, model),
    dated: new Set(
      period &&
        idsByTime(
          db,
          { projectId: filter.projectId, since: period.since, until: period.toldUntil },
          "newest",
          PERIOD_MEMORIES,
        ),
    ),
    quoted: required && matches.ids.some(quoted) ? quoted : undefined,
  };
}

/** A query, with all that the keyword index says about it. */
import { fold, wordsOf } from "../../core/terms.ts";
import type { Model } from "../../embed/model.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { idsByTime } from "../listing.ts";
import { type Matches, matchTerms } from "./match.ts";
import { findPeriod } from "./period.ts";
import { type Marks, makeMarks } from "./spots.ts";
import { parseTerms } from "./terms.ts";

const PERIOD_MEMORIES = 20_000;
const MENDED_WORDS = 2;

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
export function makeQuestion(db: Db, text: string, filter: MemoryFilter, matches: Matches, model?: Model): Question {
  const required = matches.terms.reduce((bits, term, index) => bits | (term.required ? 1 << index : 0), 0);
  const quoted = (id: number): boolean => ((matches.held[id] ?? 0) & required) === required;
  const period = findPeriod(text);
  const during = period && { projectId: filter.projectId, since: period.since, until: period.toldUntil };
  return {
    text,
    filter,
    matches,
    marks: makeMarks(text, matches.terms, model),
    dated: new Set(during && idsByTime(db, during, "newest", PERIOD_MEMORIES)),
    quoted: required && matches.ids.some(quoted) ? quoted : undefined,
  };
}

/** As `makeQuestion`, after mending words that neither the memories nor the model know. `text` is then the mended one. */
export async function readQuestion(db: Db, typed: string, filter: MemoryFilter, model?: Model): Promise<Question> {
  const matches = matchTerms(db, parseTerms(typed), filter);
  // A mended word could come from a project that may not be shown.
  const unknown = matches.terms.filter(
    ({ word, postings }) => postings.length === 0 && !filter.exceptProjects?.length && !model?.knows(word),
  );
  let text = typed;
  for (const { word } of unknown.slice(0, MENDED_WORDS)) {
    const spelled = wordsOf(text).find((each) => fold(each) === word);
    if (!spelled) continue;
    const mended = (await import("./spelling.ts")).mendWord(db, word, text.endsWith(spelled), filter.projectId);
    if (mended) text = text.replace(new RegExp(`(?<![A-Za-z])${spelled}(?![A-Za-z])`), mended);
  }
  return makeQuestion(db, text, filter, text === typed ? matches : matchTerms(db, parseTerms(text), filter), model);
}

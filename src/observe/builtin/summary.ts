import type { Summary } from "../../core/memory.ts";
import { CHANGED } from "./outcome.ts";
import { isOrder, PART_CHARS } from "./request.ts";
import { fit, joinWithin } from "./sentence.ts";
import { covers, hasSubstance } from "./words.ts";

const THEN = " Then: ";

/** Two parts within the room for one. The first takes what the second leaves, and at least half. */
function pair(first: string, label: string, second: string): string {
  const ending = label + fit(second, Math.max(PART_CHARS * 0.45, PART_CHARS - first.length - label.length));
  return fit(first, PART_CHARS - ending.length) + ending;
}

/** What the session began with, which names its topic, and the last request that can be understood alone. */
function requestOf(turns: Summary[]): string {
  const all = turns.map(({ request }) => request).filter(Boolean);
  const telling = all.filter((request) => hasSubstance(request, 2) || isOrder(request));
  const [first = "", last = first] = telling.length > 0 ? [telling[0], telling.at(-1)] : all.slice(-1);
  return first === last || covers(first, last) ? fit(first, PART_CHARS) : pair(first, " Last: ", last);
}

/** The last turn that changed files, then the last turn, which may only answer or commit. */
function completedOf(turns: Summary[]): string {
  const last = turns.findLast(({ completed }) => completed)?.completed ?? "";
  const work = turns.findLast(({ completed }) => completed.includes(CHANGED))?.completed;
  return !work || work === last ? fit(last, PART_CHARS) : pair(work, THEN, last);
}

function newestFirst(turns: Summary[], field: keyof Summary, separator: string): string {
  const parts = new Set(turns.map((turn) => turn[field]).reverse());
  return joinWithin([...parts].filter(Boolean), separator, PART_CHARS);
}

/** A session's summary from its turns' summaries, oldest first: what was last worked on, how it ended, what is open. */
export function summarise(turns: Summary[]): Summary {
  return {
    request: requestOf(turns),
    investigated: newestFirst(turns, "investigated", "; "),
    learned: newestFirst(turns, "learned", " "),
    completed: completedOf(turns),
    // Each turn carries forward what the one before it left open, so older lists are out of date.
    nextSteps: turns.findLast((turn) => turn.request || turn.completed || turn.nextSteps)?.nextSteps ?? "",
  };
}

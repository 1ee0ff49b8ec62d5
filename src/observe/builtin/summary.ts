import type { Summary } from "../../core/memory.ts";
import { CHANGED } from "./outcome.ts";
import { PART_CHARS } from "./request.ts";
import { fit, joinWithin } from "./sentence.ts";
import { covers } from "./words.ts";

/** The last request, and the first one unless that adds nothing. */
function withFirst(last: string, first: string): string {
  if (covers(last, first) || !first) return fit(last, PART_CHARS);
  const label = " The session began with: ";
  const latest = fit(last, Math.max(PART_CHARS * 0.6, PART_CHARS - first.length - label.length));
  return latest + label + fit(first, PART_CHARS - latest.length - label.length);
}

/** The last change to the files, then how the turns after it ended, such as with a commit. */
function withLater(work: string, later: string): string {
  if (work === later) return work;
  const ending = ` Then: ${fit(later, PART_CHARS * 0.4)}`;
  return fit(work, PART_CHARS - ending.length) + ending;
}

function newestFirst(turns: Summary[], field: keyof Summary, separator: string): string {
  const parts = new Set(turns.map((turn) => turn[field]).reverse());
  return joinWithin([...parts].filter(Boolean), separator, PART_CHARS);
}

/** A session's summary from its turns' summaries, oldest first: what was last worked on, how it ended, what is open. */
export function summarise(turns: Summary[]): Summary {
  const real = turns.filter(({ request, completed }) => request || completed);

  const lastWork = real.findLast(({ completed }) => completed.includes(CHANGED));
  const request = real.findLast((turn) => turn.request)?.request ?? "";
  const completed = real.findLast((turn) => turn.completed)?.completed ?? "";
  return {
    request: withFirst(request, real.find((turn) => turn.request)?.request ?? ""),
    investigated: newestFirst(turns, "investigated", "; "),
    learned: newestFirst(turns, "learned", " "),
    completed: lastWork ? withLater(lastWork.completed, completed) : completed,
    // Each turn carries forward what it did not finish, so older lists are out of date.
    nextSteps: real.at(-1)?.nextSteps ?? "",
  };
}

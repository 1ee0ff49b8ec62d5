import type { Summary } from "../../core/memory.ts";
import { CHANGED } from "./outcome.ts";
import { PART_CHARS } from "./request.ts";
import { fit, joinWithin } from "./sentence.ts";
import { covers } from "./words.ts";

/** The least room in which the session's first request is still worth reading. */
const MIN_OPENING_CHARS = 80;
const THEN = " Then: ";

/** A part as of the last turn that changed files, then as of the last turn, which may only ask or commit. */
function latest(turns: Summary[], field: "request" | "completed"): string {
  const last = turns.findLast((turn) => turn[field])?.[field] ?? "";
  const work = turns.findLast(({ completed }) => completed.includes(CHANGED))?.[field];
  if (!work || work === last) return fit(last, PART_CHARS);
  const ending = THEN + fit(last, Math.max(PART_CHARS * 0.45, PART_CHARS - work.length - THEN.length));
  return fit(work, PART_CHARS - ending.length) + ending;
}

function newestFirst(turns: Summary[], field: keyof Summary, separator: string): string {
  const parts = new Set(turns.map((turn) => turn[field]).reverse());
  return joinWithin([...parts].filter(Boolean), separator, PART_CHARS);
}

/** A session's summary from its turns' summaries, oldest first: what was last worked on, how it ended, what is open. */
export function summarise(turns: Summary[]): Summary {
  const request = latest(turns, "request");
  const opening = turns.find((turn) => turn.request)?.request ?? "";
  const label = " The session began with: ";
  const room = PART_CHARS - request.length - label.length;
  const recalls =
    opening &&
    !request.includes(THEN) &&
    room >= MIN_OPENING_CHARS &&
    !covers(request, fit(opening, MIN_OPENING_CHARS));
  return {
    request: recalls ? request + label + fit(opening, room) : request,
    investigated: newestFirst(turns, "investigated", "; "),
    learned: newestFirst(turns, "learned", " "),
    completed: latest(turns, "completed"),
    // Each turn carries forward what the one before it left open, so older lists are out of date.
    nextSteps: turns.findLast((turn) => turn.request || turn.completed || turn.nextSteps)?.nextSteps ?? "",
  };
}

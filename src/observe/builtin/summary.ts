import type { Summary } from "../../core/memory.ts";
import { CHANGED } from "./outcome.ts";
import { PART_CHARS } from "./request.ts";
import { fit, joinWithin } from "./sentence.ts";
import { covers } from "./words.ts";

/** The least room in which a second part is still worth reading. */
const MIN_PART_CHARS = 70;

/** `latest`, and after a label `earlier`, unless that adds nothing. The latest gives way only down to 60%. */
function withEarlier(latest: string, label: string, earlier: string): string {
  if (!earlier || covers(latest, earlier)) return fit(latest, PART_CHARS);
  const first = fit(latest, Math.max(PART_CHARS * 0.6, PART_CHARS - earlier.length - label.length));
  const room = PART_CHARS - first.length - label.length;
  return room < MIN_PART_CHARS && room < earlier.length ? first : first + label + fit(earlier, room);
}

function newestFirst(turns: Summary[], field: keyof Summary, separator: string): string {
  const parts = new Set(turns.map((turn) => turn[field]).reverse());
  return joinWithin([...parts].filter(Boolean), separator, PART_CHARS);
}

/** A session's summary from its turns' summaries, oldest first: what was last worked on, how it ended, what is open. */
export function summarise(turns: Summary[]): Summary {
  const real = turns.filter(({ request, completed }) => request || completed);
  const last = real.at(-1);
  const lastWork = real.findLast(({ completed }) => completed.includes(CHANGED.trimStart()));
  const request = real.findLast((turn) => turn.request)?.request ?? "";
  const completed = real.findLast((turn) => turn.completed)?.completed ?? "";
  return {
    request: withEarlier(request, " The session began with: ", real.find((turn) => turn.request)?.request ?? ""),
    investigated: newestFirst(turns, "investigated", "; "),
    learned: newestFirst(turns, "learned", " "),
    completed: withEarlier(completed, " Earlier: ", lastWork?.completed ?? ""),
    // Each turn carries forward what it did not finish, so older lists are out of date.
    nextSteps: fit(last?.nextSteps ?? "", PART_CHARS),
  };
}

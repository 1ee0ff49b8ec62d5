/** The refine pass with a model: it runs, says what was put off, and throws for as long as a fault lasts. */
import { MemError } from "../../../core/errors.ts";
import { grouped, plural } from "../../../core/text.ts";
import type { DrainContext } from "../../../store/pass.ts";
import { type RefineBacklog, refineBacklog } from "../refinements.ts";
import { chargedToday } from "../usage.ts";
import { observersOf } from "./observers.ts";
import { refineWaiting } from "./run.ts";
import { describe, guardOf, isLasting, isPause } from "./standing.ts";
import { noteReliance, onlyInVariables, relianceAdvice } from "./variables.ts";

/** What waits for a word from the user, with the command to give. */
export function awaitingUser({ setAside, setAsideFor, unasked }: RefineBacklog): { aside?: string; unasked?: string } {
  return {
    aside: setAside
      ? `${plural(setAside, "turn")} set aside after failing again and again (${setAsideFor}). To try again: mem refine --retry`
      : undefined,
    unasked: unasked
      ? `${plural(unasked, "turn")}, imported or from before a provider was chosen, will be refined only on request. To see the cost: mem refine --all-projects`
      : undefined,
  };
}

export async function refineWithModel(context: DrainContext): Promise<void> {
  const { db, settings, foreground, defer } = context;
  const observers = observersOf(db, settings);
  if (foreground) {
    const relied = onlyInVariables(settings, observers[0]?.endpoint.key ?? "");
    noteReliance(db, settings.provider, relied);
    if (relied.length > 0) defer(relianceAdvice(relied));
  }
  const { seats, overBudget, stuck } = await refineWaiting(context, observers);
  const backlog = refineBacklog(db);
  const waiting = backlog.waiting > 0 ? `. ${plural(backlog.waiting, "turn")} left to refine` : "";
  const faults = new Set<string>();
  for (const { observer, standing } of seats) {
    const { trouble } = standing;
    const guard = guardOf(observer, standing, settings);
    if (observer.unusable) faults.add(`${observer.endpoint.name} cannot be used: ${observer.unusable}`);
    else if (trouble && !isPause(trouble) && (isLasting(trouble) || waiting)) faults.add(describe(observer, trouble));
    else if (trouble || guard) defer(`${trouble ? describe(observer, trouble) : guard}${waiting}.`);
  }
  if (stuck) faults.add(describe(stuck.seat.observer, stuck.failure));
  if (overBudget) {
    const used = `${grouped(chargedToday(db))} of ${grouped(settings.dailyTokenBudget)} tokens`;
    defer(`Today's budget has no room for another request (${used}, set by dailyTokenBudget)${waiting}.`);
  }
  for (const text of Object.values(awaitingUser(backlog))) if (text) defer(text);
  // Without the count, which changes: a fault is logged whenever its text does.
  if (faults.size > 0) throw new MemError([...faults].join(". "));
}

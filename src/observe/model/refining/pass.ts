/** The refine pass with a model: it runs, says what was put off, and throws for as long as a fault lasts. */
import { MemError } from "../../../core/errors.ts";
import { grouped, plural } from "../../../core/text.ts";
import type { DrainContext } from "../../../store/pass.ts";
import { loadMode } from "../modes.ts";
import { explainUnavailable, readHealth, updateHealth } from "../providers/health.ts";
import { listObservers, type Observer } from "../providers/observers.ts";
import { latestTranscript, type RefineBacklog, refineBacklog, waitingTurns } from "../refinements.ts";
import { chargedToday } from "../usage.ts";
import { type Run, refineWaiting } from "./queue.ts";
import { adviseOnVariables, findSettingsInVariables, noteVariables } from "./variables.ts";

/** What waits for a word from the user, with the command to give. */
export function awaitingUser({ setAside, setAsideFor, unasked }: RefineBacklog): { aside?: string; unasked?: string } {
  const aside = `${plural(setAside, "turn")} set aside after failing again and again (${setAsideFor}). To try again: mem refine --retry`;
  const earlier = `${plural(unasked, "turn")}, imported or from before a provider was chosen, will be refined only on request. To see the cost: mem refine --all-projects`;
  return { ...(setAside && { aside }), ...(unasked && { unasked: earlier }) };
}

async function refreshHealth({ db, foreground }: DrainContext, observer: Observer, idle: boolean): Promise<void> {
  const rollout = observer.endpoint.name === "codex" && !idle && latestTranscript(db, "codex");
  if (rollout) updateHealth(db, observer, { quotas: (await import("../providers/codex.ts")).readQuotas(rollout) });
  // With nothing to ask, only the next request can tell whether the user has mended it.
  if (foreground && idle && !readHealth(db, observer).trouble?.retryAt)
    updateHealth(db, observer, { trouble: undefined });
}

export async function refineWithModel(
  context: DrainContext,
  onProgress = (done: number, total: number): void => context.progress(`Refined ${done} of ${plural(total, "turn")}`),
): Promise<void> {
  const { db, settings, foreground, defer } = context;
  const observers = listObservers(db, settings);
  if (foreground) {
    const inVariables = findSettingsInVariables(settings, observers[0]?.endpoint.key ?? "");
    noteVariables(db, settings.provider, inVariables);
    if (inVariables.length > 0) defer(adviseOnVariables(inVariables));
  }
  for (const observer of observers) await refreshHealth(context, observer, waitingTurns(db).length === 0);
  const askedAt = foreground ? Date.now() : undefined;
  const run: Run = { ...context, observers, askedAt, mode: loadMode(settings.mode), reserved: 0 };
  await refineWaiting(run, onProgress);
  const backlog = refineBacklog(db);
  const waiting = backlog.waiting > 0 ? `. ${plural(backlog.waiting, "turn")} left to refine` : "";
  const faults = new Set(run.stuck ? [run.stuck] : []);
  for (const { text, severity } of observers.flatMap((observer) => explainUnavailable(db, observer, settings) ?? [])) {
    if (severity === "lasting" || (severity === "temporary" && waiting)) faults.add(text);
    else defer(`${text}${waiting}.`);
  }
  if (run.overBudget) {
    const used = `${grouped(chargedToday(db))} of ${grouped(settings.dailyTokenBudget)} tokens`;
    defer(`Today's budget has no room for another request (${used}, set by dailyTokenBudget)${waiting}.`);
  }
  for (const text of Object.values(awaitingUser(backlog))) if (text) defer(text);
  // Without the count, which changes: a fault is logged whenever its text does.
  if (faults.size > 0) throw new MemError([...faults].join(". "));
}

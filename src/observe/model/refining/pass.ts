/**
 * The refine pass with a model. A project's sessions go in time order, because each request reviews the notes of the one
 * before; projects go side by side. Whatever fails stays queued, and its built-in notes serve meanwhile.
 */
import { MemError } from "../../../core/errors.ts";
import { grouped, plural } from "../../../core/text.ts";
import { MINUTE_MS } from "../../../core/time.ts";
import { write } from "../../../store/database.ts";
import type { DrainContext } from "../../../store/pass.ts";
import { sessionById } from "../../../store/sessions.ts";
import { consolidate } from "../consolidate.ts";
import { loadMode, type Mode } from "../modes.ts";
import { call, estimateCost, narrowWindow } from "../providers/call.ts";
import { Failure } from "../providers/failure.ts";
import * as health from "../providers/health.ts";
import { listObservers, type Observer } from "../providers/observers.ts";
import { PRESETS } from "../providers/presets.ts";
import * as refinements from "../refinements.ts";
import { readReply } from "../reply.ts";
import { chargedToday } from "../usage.ts";
import { ALONE_AFTER_FAILURES, advance, type Batch, groupTurns, nextBatch, type Part } from "./batch.ts";
import { adviseOnVariables, findSettingsInVariables, noteVariables } from "./variables.ts";

/** End events are unreliable, so a session that is silent for this long counts as ended. */
const IDLE_MS = 30 * MINUTE_MS;
const PROBE = { system: "This is a test of the connection.", user: "Reply with OK.", replyTokens: 64 };

interface Run extends DrainContext {
  observers: Observer[];
  mode: Mode;
  /** When the user started this drain, if they did. */
  askedAt?: number;
  /** The tokens expected of the calls that are under way. */
  reserved: number;
  overBudget?: boolean;
  /** Why a turn failed even when it was sent by itself. */
  stuck?: string;
}

const isIdle = ({ lastAt }: refinements.WaitingTurn): boolean => Date.now() - lastAt > IDLE_MS;

function isDue({ db, foreground }: Run, turns: refinements.WaitingTurn[], { parts, last, sessionId }: Batch): boolean {
  const full = parts.length < turns.length || last.to < last.turn.distilledTo;
  return foreground || full || last.turn.failures > 0 || isIdle(last.turn) || !!sessionById(db, sessionId)?.endedAt;
}

/** A batch too can crash a server or take it too long. When that happens twice, a tiny request tells which it is. */
async function isBatchAtFault({ db }: Run, observer: Observer, batch: Batch, failure: Failure): Promise<boolean> {
  if (health.isAboutRequest(failure)) return true;
  const { trouble } = health.readHealth(db, observer);
  const again = (trouble?.count ?? 0) > 1 || batch.last.turn.failures > 0;
  if (!again || failure.hints.retryAt || (failure.kind !== "outage" && failure.kind !== "hang")) return false;
  const answered = await call(db, observer, batch.projectId, PROBE, String).then(Boolean, () => false);
  if (!answered) health.updateHealth(db, observer, { trouble });
  return answered;
}

/** Sends the session's next batch, and removes what is done from `turns`. False when no more of it can be sent now. */
async function sendBatch(run: Run, turns: refinements.WaitingTurn[]): Promise<boolean> {
  const { db, settings, mode } = run;
  const observer = run.observers.find((each) => health.isAvailable(db, each, settings, run.askedAt));
  if (!observer || run.overBudget) return false;
  const [window, forgotten] = [health.usableWindow(db, observer, settings), refinements.forgottenCount(db)];
  const batch = nextBatch(db, settings, turns, mode, window);
  const { question, parts, projectId } = batch;
  const finish = (store: () => Part[]): true =>
    write(db, () => {
      // The reply may repeat what was forgotten during the call, so then the batch is made and sent again.
      const done = refinements.forgottenCount(db) === forgotten ? store() : [];
      for (const { turn, to } of done) refinements.markRefined(db, turn.id, to);
      advance(turns, done);
      return true;
    });
  if (!question) return finish(() => parts);
  if (!isDue(run, turns, batch)) return false;
  const { total } = estimateCost(question);
  run.overBudget = chargedToday(db) + run.reserved + total > settings.dailyTokenBudget;
  if (run.overBudget) return false;
  run.reserved += total;
  try {
    const { reply, tokens } = await call(db, observer, projectId, question, readReply);
    finish(() => consolidate(db, batch, mode, reply, observer.endpoint.model, tokens));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const narrowed = error.kind === "overflow" && narrowWindow(db, observer, window, question, error.hints.window);
    if (narrowed || !(await isBatchAtFault(run, observer, batch, error))) return true;
    for (const { turn } of parts) turn.failures = refinements.markFailed(db, turn.id, error.message);
    // They go again in a smaller batch, and then alone. One that fails alone is left for the next drain.
    if (batch.last.turn.failures <= ALONE_AFTER_FAILURES) return true;
    run.stuck = health.describeTrouble(observer, error);
    turns.shift();
  } finally {
    run.reserved -= total;
  }
  return true;
}

async function refineWaiting(run: Run, onProgress: (done: number, total: number) => void): Promise<void> {
  const { db, settings, foreground, observers } = run;
  const settled = refinements.waitingTurns(db).filter((turn) => foreground || turn.closed || isIdle(turn));
  const projects = groupTurns(db, settings, settled);
  const sessions = projects.flat();
  const countLeft = (): number => sessions.reduce((sum, turns) => sum + turns.length, 0);
  const total = countLeft();
  // A model on this machine only gets slower when it is asked twice at once.
  const local = observers.some(({ endpoint: { name } }) => PRESETS[name].kind === "own" && PRESETS[name].url);
  const workers = Array.from({ length: local ? 1 : settings.maxConcurrentAgents }, async () => {
    while (projects.length > 0)
      for (const turns of projects.shift() ?? [])
        while (turns.length > 0 && (await sendBatch(run, turns))) onProgress(total - countLeft(), total);
  });
  for (const ended of await Promise.allSettled(workers)) if (ended.status === "rejected") throw ended.reason;
}

/** What waits for a word from the user, with the command to give. */
export function awaitingUser({ setAside, setAsideFor, unasked }: refinements.RefineBacklog): {
  aside?: string;
  unasked?: string;
} {
  const aside = `${plural(setAside, "turn")} set aside after failing again and again (${setAsideFor}). To try again: mem refine --retry`;
  const earlier = `${plural(unasked, "turn")}, imported or from before a provider was chosen, will be refined only on request. To see the cost: mem refine --all-projects`;
  return { ...(setAside && { aside }), ...(unasked && { unasked: earlier }) };
}

async function refreshHealth({ db, foreground }: DrainContext, observer: Observer, idle: boolean): Promise<void> {
  const rollout = observer.endpoint.name === "codex" && !idle && refinements.latestTranscript(db, "codex");
  if (rollout)
    health.updateHealth(db, observer, { quotas: (await import("../providers/codex.ts")).readQuotas(rollout) });
  // With nothing to ask, only the next request can tell whether the user has mended it.
  if (foreground && idle && !health.readHealth(db, observer).trouble?.retryAt)
    health.updateHealth(db, observer, { trouble: undefined });
}

/** Says what was put off, and throws for as long as a fault lasts. */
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
  for (const observer of observers) await refreshHealth(context, observer, refinements.waitingTurns(db).length === 0);
  const askedAt = foreground ? Date.now() : undefined;
  const run: Run = { ...context, observers, askedAt, mode: loadMode(settings.mode), reserved: 0 };
  await refineWaiting(run, onProgress);
  const backlog = refinements.refineBacklog(db);
  const waiting = backlog.waiting > 0 ? `. ${plural(backlog.waiting, "turn")} left to refine` : "";
  const faults = new Set(run.stuck ? [run.stuck] : []);
  for (const { text, severity } of observers.flatMap(
    (observer) => health.explainUnavailable(db, observer, settings) ?? [],
  )) {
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

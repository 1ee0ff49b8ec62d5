/**
 * The queue. A project's sessions go in time order, because each request reviews the notes of the one before; projects go
 * side by side. Whatever fails stays queued, and its built-in notes serve meanwhile.
 */
import { MINUTE_MS } from "../../../core/time.ts";
import { write } from "../../../store/database.ts";
import type { DrainContext } from "../../../store/pass.ts";
import { sessionById } from "../../../store/sessions.ts";
import { consolidate } from "../consolidate.ts";
import type { Mode } from "../modes.ts";
import { call, estimateCost, narrowWindow } from "../providers/call.ts";
import { Failure } from "../providers/failure.ts";
import * as health from "../providers/health.ts";
import type { Observer } from "../providers/observers.ts";
import { PRESETS } from "../providers/presets.ts";
import { forgottenCount, markFailed, markRefined, type WaitingTurn, waitingTurns } from "../refinements.ts";
import { readReply } from "../reply.ts";
import { chargedToday } from "../usage.ts";
import { ALONE_AFTER_FAILURES, advance, type Batch, groupTurns, nextBatch, type Part } from "./batch.ts";

/** End events are unreliable, so a session that is silent for this long counts as ended. */
const IDLE_MS = 30 * MINUTE_MS;
const PROBE = { system: "This is a test of the connection.", user: "Reply with OK.", replyTokens: 64 };

export interface Run extends DrainContext {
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

const isIdle = ({ lastAt }: WaitingTurn): boolean => Date.now() - lastAt > IDLE_MS;

function isDue({ db, foreground }: Run, turns: WaitingTurn[], { parts, last, sessionId }: Batch): boolean {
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
async function sendBatch(run: Run, turns: WaitingTurn[]): Promise<boolean> {
  const { db, settings, mode } = run;
  const observer = run.observers.find((each) => health.isAvailable(db, each, settings, run.askedAt));
  if (!observer || run.overBudget) return false;
  const [window, forgotten] = [health.usableWindow(db, observer, settings), forgottenCount(db)];
  const batch = nextBatch(db, settings, turns, mode, window);
  const { question, parts, projectId } = batch;
  const finish = (store: () => Part[]): true =>
    write(db, () => {
      // The reply may repeat what was forgotten during the call, so then the batch is made and sent again.
      const done = forgottenCount(db) === forgotten ? store() : [];
      for (const { turn, to } of done) markRefined(db, turn.id, to);
      advance(turns, done);
      return true;
    });
  if (!question) return finish(() => parts);
  if (!isDue(run, turns, batch)) return false;
  const { input, output } = estimateCost(question);
  run.overBudget = chargedToday(db) + run.reserved + input + output > settings.dailyTokenBudget;
  if (run.overBudget) return false;
  run.reserved += input + output;
  try {
    const { reply, tokens } = await call(db, observer, projectId, question, readReply);
    finish(() => consolidate(db, batch, mode, reply, observer.endpoint.model, tokens));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const narrowed = error.kind === "overflow" && narrowWindow(db, observer, window, question, error.hints.window);
    if (narrowed || !(await isBatchAtFault(run, observer, batch, error))) return true;
    for (const { turn } of parts) turn.failures = markFailed(db, turn.id, error.message);
    // They go again in a smaller batch, and then alone. One that fails alone is left for the next drain.
    if (batch.last.turn.failures <= ALONE_AFTER_FAILURES) return true;
    run.stuck = health.describeTrouble(observer, error);
    turns.shift();
  } finally {
    run.reserved -= input + output;
  }
  return true;
}

export async function refineWaiting(run: Run, onProgress: (done: number, total: number) => void): Promise<void> {
  const { db, settings, foreground, observers } = run;
  const settled = waitingTurns(db).filter((turn) => foreground || turn.closed || isIdle(turn));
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

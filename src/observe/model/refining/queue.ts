/**
 * The queue. A project's sessions go in time order, because each request reviews the notes of the one before; projects go
 * side by side. Whatever fails stays queued, and its built-in notes serve meanwhile.
 */
import { plural } from "../../../core/text.ts";
import { MINUTE_MS } from "../../../core/time.ts";
import { write } from "../../../store/database.ts";
import type { DrainContext } from "../../../store/pass.ts";
import { sessionById } from "../../../store/sessions.ts";
import { consolidate } from "../consolidate.ts";
import { loadMode, type Mode } from "../modes.ts";
import { call, estimateCost, narrowWindow } from "../providers/call.ts";
import { Failure } from "../providers/failure.ts";
import {
  describeTrouble,
  isAboutRequest,
  isAvailable,
  readHealth,
  updateHealth,
  usableWindow,
} from "../providers/health.ts";
import type { Observer } from "../providers/observers.ts";
import { PRESETS } from "../providers/presets.ts";
import { forgottenCount, markFailed, markRefined, type WaitingTurn, waitingTurns } from "../refinements.ts";
import { readReply } from "../reply.ts";
import { chargedToday } from "../usage.ts";
import { ALONE_AFTER_FAILURES, advance, type Batch, groupTurns, nextBatch } from "./batch.ts";

/** In the background, a batch that is not full waits this long for its session to end. */
const PATIENCE_MS = 30 * MINUTE_MS;
const PROBE = { system: "This is a test of the connection.", user: "Reply with OK.", replyTokens: 64 };

export interface Outcome {
  overBudget: boolean;
  /** Why a turn failed even when it was sent by itself. */
  stuck?: string;
}

interface Run extends DrainContext, Outcome {
  observers: Observer[];
  mode: Mode;
  startedAt: number;
  /** The tokens expected of the calls that are under way. */
  reserved: number;
  countDone(turns: number): void;
}

function isDue({ db, foreground }: Run, turns: WaitingTurn[], { parts, last, sessionId }: Batch): boolean {
  const { lastAt, failures } = turns[0] as WaitingTurn;
  const full = parts.length < turns.length || last.to < last.turn.distilledTo;
  return (
    foreground || full || failures > 0 || Date.now() - lastAt > PATIENCE_MS || !!sessionById(db, sessionId)?.endedAt
  );
}

/** A batch too can crash a server or take it too long. When that happens twice, a tiny request tells which it is. */
async function isBatchAtFault({ db }: Run, observer: Observer, batch: Batch, failure: Failure): Promise<boolean> {
  if (isAboutRequest(failure)) return true;
  const { trouble } = readHealth(db, observer);
  const again = (trouble?.count ?? 0) > 1 || batch.last.turn.failures > 0;
  if (!again || failure.hints.retryAt || (failure.kind !== "outage" && failure.kind !== "hang")) return false;
  const answered = await call(db, observer, batch.projectId, PROBE, String).then(Boolean, () => false);
  if (!answered) updateHealth(db, observer, { trouble });
  return answered;
}

/** The batch's turns go again in a smaller batch, and then alone. One that fails alone is left for the next drain. */
function countFailure(
  run: Run,
  turns: WaitingTurn[],
  { parts, last }: Batch,
  observer: Observer,
  failure: Failure,
): void {
  for (const { turn } of parts) {
    markFailed(run.db, turn.id, failure.message);
    turn.failures += 1;
  }
  if (last.turn.failures <= ALONE_AFTER_FAILURES) return;
  run.stuck = describeTrouble(observer, failure);
  turns.shift();
}

/** Sends the session's next batch, and removes what is done from `turns`. False when no more of it can be sent now. */
async function sendBatch(run: Run, turns: WaitingTurn[]): Promise<boolean> {
  const { db, settings, mode } = run;
  const observer = run.observers.find((each) =>
    isAvailable(db, each, settings, run.foreground ? run.startedAt : undefined),
  );
  if (!observer || run.overBudget) return false;
  const [window, forgotten] = [usableWindow(db, observer, settings), forgottenCount(db)];
  const batch = nextBatch(db, settings, turns, mode, window);
  const { question, parts, projectId } = batch;
  if (!question) {
    for (const { turn, to } of parts) markRefined(db, turn.id, to);
    advance(turns, parts);
    return true;
  }
  if (!isDue(run, turns, batch)) return false;
  const { input, output } = estimateCost(question);
  run.overBudget = chargedToday(db) + run.reserved + input + output > settings.dailyTokenBudget;
  if (run.overBudget) return false;
  run.reserved += input + output;
  try {
    const { reply, tokens } = await call(db, observer, projectId, question, readReply);
    const store = (): Batch["parts"] => consolidate(db, batch, mode, reply, observer.endpoint.model, tokens);
    // The reply may repeat what was forgotten during the call, so then the batch is made and sent again.
    advance(
      turns,
      write(db, () => (forgottenCount(db) === forgotten ? store() : [])),
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const narrowed = error.kind === "overflow" && narrowWindow(db, observer, window, question, error.hints.window);
    if (!narrowed && (await isBatchAtFault(run, observer, batch, error)))
      countFailure(run, turns, batch, observer, error);
  } finally {
    run.reserved -= input + output;
  }
  return true;
}

async function refineProject(run: Run, sessions: WaitingTurn[][]): Promise<void> {
  for (const turns of sessions) {
    for (let before = turns.length; before > 0 && (await sendBatch(run, turns)); before = turns.length)
      run.countDone(before - turns.length);
  }
}

export async function refineWaiting(
  context: DrainContext,
  observers: Observer[],
  onProgress = (done: number, total: number): void => context.progress(`Refined ${done} of ${plural(total, "turn")}`),
): Promise<Outcome> {
  const { db, settings, foreground } = context;
  const settled = waitingTurns(db).filter(
    (turn) => foreground || turn.closed || Date.now() - turn.lastAt > PATIENCE_MS,
  );
  const projects = groupTurns(db, settings, settled);
  let done = 0;
  const total = projects.flat(2).length;
  const countDone = (turns: number): void => {
    done += turns;
    onProgress(done, total);
  };
  const mode = loadMode(settings.mode);
  const run: Run = { ...context, observers, mode, startedAt: Date.now(), overBudget: false, reserved: 0, countDone };
  // A model on this machine only gets slower when it is asked twice at once.
  const local = observers.some(({ endpoint: { name } }) => PRESETS[name].kind === "own" && PRESETS[name].url);
  const workers = Array.from({ length: local ? 1 : settings.maxConcurrentAgents }, async () => {
    for (let sessions = projects.shift(); sessions; sessions = projects.shift()) await refineProject(run, sessions);
  });
  for (const ended of await Promise.allSettled(workers)) if (ended.status === "rejected") throw ended.reason;
  return run;
}

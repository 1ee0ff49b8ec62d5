/** Works through the waiting turns. Whatever fails, they stay waiting, and their built-in memories serve meanwhile. */

import { byteLength, plural } from "../../../core/text.ts";
import { DAY_MS, MINUTE_MS } from "../../../core/time.ts";
import { log } from "../../../log/log.ts";
import { write } from "../../../store/database.ts";
import type { DrainContext } from "../../../store/pass.ts";
import { sessionById } from "../../../store/sessions.ts";
import { loadMode, type Mode } from "../modes.ts";
import { Failure, type FailureKind } from "../providers/failure.ts";
import { PRESETS } from "../providers/presets.ts";
import type { Question } from "../providers/provider.ts";
import { latestTranscript, markFailed, type WaitingTurn, waitingTurns } from "../refinements.ts";
import { chargedToday } from "../usage.ts";
import {
  ALONE_AFTER_FAILURES,
  type Batch,
  BYTES_PER_TOKEN,
  type Lane,
  lanesOf,
  nextBatch,
  type Part,
} from "./batch.ts";
import { call, estimateOf } from "./call.ts";
import { commit, markParts } from "./commit.ts";
import type { Observer } from "./observers.ts";
import { backOffUntil, guardOf, type Standing, saveStanding, standingOf, windowOf } from "./standing.ts";

/** A drain in the background sends a part batch only when its first turn has waited this long. */
const OLD_MS = 30 * MINUTE_MS;
/** A wait that the provider names is sat out when it is this short, a few times in a row. */
const SHORT_WAIT_MS = 30_000;
const MAX_WAITS = 3;
/** This many failures in a row are the provider's, even if each could be its batch's. */
const MAX_MISSES = 4;
const MIN_WINDOW_TOKENS = 2048;

const OF_THE_BATCH: FailureKind[] = ["garbage", "refused", "overflow"];
/** Usually the provider's, but a batch can also crash a server or take it too long. */
const OF_EITHER: FailureKind[] = ["outage", "hang"];

/** An observer during one drain. */
export interface Seat {
  observer: Observer;
  standing: Standing;
  /** Failures in a row in this drain. */
  misses: number;
  stopped: boolean;
}

export interface Outcome {
  seats: Seat[];
  overBudget: boolean;
  /** Why a turn failed even when it was sent by itself. */
  stuck?: { seat: Seat; failure: Failure };
}

interface Run extends DrainContext, Outcome {
  mode: Mode;
  lanes: Lane[];
  /** The tokens expected of the calls that are under way. */
  reserved: number;
  done: number;
}

async function seatOf({ db, foreground }: DrainContext, observer: Observer, idle: boolean): Promise<Seat> {
  const standing = standingOf(db, observer);
  const rollout = observer.endpoint.name === "codex" && !idle && latestTranscript(db, "codex");
  if (rollout) standing.quotas = (await import("../providers/codex.ts")).quotasInRollout(rollout);
  // With nothing to ask, only the next request can tell whether the user has mended it.
  if (foreground && idle && !standing.trouble?.retryAt) standing.trouble = undefined;
  saveStanding(db, observer, standing);
  const { trouble } = standing;
  const blameless = trouble && OF_THE_BATCH.includes(trouble.kind) && trouble.count < MAX_MISSES;
  const resting = !foreground && trouble && !trouble.retryAt && !blameless && Date.now() < backOffUntil(trouble);
  return { observer, standing, misses: 0, stopped: Boolean(observer.unusable || resting) };
}

const waitOf = ({ standing }: Seat): number => (standing.trouble?.retryAt ?? 0) - Date.now();

function isDue({ db, foreground }: Run, { full, parts, sessionId }: Batch): boolean {
  const { lastAt, failures } = (parts[0] as Part).turn;
  return (
    foreground || full || failures > 0 || Date.now() - lastAt > OLD_MS || Boolean(sessionById(db, sessionId)?.endedAt)
  );
}

/** After an overflow, the window that the provider named, or one well under this request. False when it can shrink no more. */
function narrow({ standing }: Seat, window: number, { system, user, replyTokens }: Question, named = window): boolean {
  const used = byteLength(system + user) / BYTES_PER_TOKEN + replyTokens;
  const next = Math.max(MIN_WINDOW_TOKENS, Math.floor(named < window ? named : 0.6 * used));
  if (next < window) standing.narrowed = { window: next, at: Date.now() };
  return next < window;
}

/** The batch's turns go to the back of the queue, to be sent in smaller batches and then alone. */
function blame(run: Run, seat: Seat, lane: Lane, { parts }: Batch, failure: Failure): void {
  const turns = lane.turns.splice(0, parts.length).map((turn) => ({ ...turn, failures: turn.failures + 1 }));
  write(run.db, () => {
    for (const { id } of turns) markFailed(run.db, id, failure.message);
  });
  if ((turns[0]?.failures ?? 0) <= ALONE_AFTER_FAILURES) run.lanes.push({ turns });
  else run.stuck = { seat, failure };
}

function failed(run: Run, seat: Seat, lane: Lane, batch: Batch, failure: Failure): void {
  const { kind, message, hints } = failure;
  const [before, now] = [seat.standing.trouble, Date.now()];
  const retryAt = hints.retryAt && Math.min(hints.retryAt, now + DAY_MS);
  const since = before?.kind === kind ? before.since : now;
  seat.standing.trouble = { kind, message, since, at: now, count: (before?.count ?? 0) + 1, retryAt };
  seat.misses += 1;
  log("info", "observer", `${seat.observer.endpoint.name}, ${kind}: ${message}`);
  const own = OF_THE_BATCH.includes(kind);
  seat.stopped ||= own ? seat.misses >= MAX_MISSES : !retryAt || seat.misses > MAX_WAITS;
  // During an outage a turn is blamed once, which lets newer ones go first. After that, only if they got through.
  const suspect = OF_EITHER.includes(kind) && !retryAt && (!before || batch.parts[0]?.turn.failures === 0);
  if (own || suspect) blame(run, seat, lane, batch, failure);
}

/** Sends the lane's next batch. False when no more of this lane can be sent now. */
async function step(run: Run, lane: Lane): Promise<boolean> {
  const { db, settings, mode } = run;
  const seat = run.seats.find(
    (each) => !each.stopped && waitOf(each) <= SHORT_WAIT_MS && !guardOf(each.observer, each.standing, settings),
  );
  if (!seat || run.overBudget || lane.turns.length === 0) return false;
  if (waitOf(seat) > 0) return Bun.sleep(waitOf(seat)).then(() => true);
  const { observer, standing } = seat;
  const window = windowOf(observer, standing, settings);
  const batch = nextBatch(db, lane, mode, window);
  const { question, parts } = batch;
  if (!question) write(db, () => markParts(db, lane, parts));
  if (!question || !isDue(run, batch)) return !question;
  const { input, output } = estimateOf(question);
  run.overBudget = chargedToday(db) + run.reserved + input + output > settings.dailyTokenBudget;
  if (run.overBudget) return false;
  run.reserved += input + output;
  try {
    const result = await call(db, observer.endpoint, standing, batch.projectId, question);
    const before = lane.turns.length;
    commit(db, lane, batch, mode, result);
    standing.lastSuccess = Date.now();
    // A call that was under way beside a failing one says nothing about when to come back.
    if (!seat.stopped && waitOf(seat) <= 0) [standing.trouble, seat.misses] = [undefined, 0];
    run.done += before - lane.turns.length;
    run.progress(`Refined ${plural(run.done, "turn")}`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const narrowed = error.kind === "overflow" && narrow(seat, window, question, error.hints.window);
    if (!narrowed) failed(run, seat, lane, batch, error);
  } finally {
    run.reserved -= input + output;
    saveStanding(db, observer, standing);
  }
  return true;
}

async function work(run: Run): Promise<void> {
  for (let lane = run.lanes.shift(); lane; lane = run.lanes.shift()) while (await step(run, lane));
}

export async function refineWaiting(context: DrainContext, observers: Observer[]): Promise<Outcome> {
  const { db, settings, foreground } = context;
  const mode = loadMode(settings.mode);
  const settled = (turn: WaitingTurn): boolean => foreground || turn.closed > 0 || Date.now() - turn.lastAt > OLD_MS;
  const lanes = lanesOf(db, settings, waitingTurns(db).filter(settled));
  const seats = await Promise.all(observers.map((observer) => seatOf(context, observer, lanes.length === 0)));
  const run: Run = { ...context, mode, lanes, seats, overBudget: false, reserved: 0, done: 0 };
  // The first request goes alone, so that a bad key or a full quota is met once.
  if (lanes[0]) await step(run, lanes[0]);
  // A model on this machine only gets slower when it is asked twice at once.
  const local = observers.some(({ endpoint: { name } }) => PRESETS[name].kind === "own" && PRESETS[name].url);
  const workers = Array.from({ length: local ? 1 : settings.maxConcurrentAgents }, () => work(run));
  for (const ended of await Promise.allSettled(workers)) if (ended.status === "rejected") throw ended.reason;
  return run;
}

/**
 * The drain's pass that sends the queued turns to a model. A project's sessions go in time order, because each request
 * reviews the notes of the one before; projects go side by side. What fails stays queued, and built-in notes serve meanwhile.
 */
import { MemError } from "../../core/errors.ts";
import { formatCount, plural } from "../../core/text.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { listFaults } from "../../log/faults.ts";
import { loadConfig } from "../../settings/load.ts";
import { type Db, selectValue, write } from "../../store/database.ts";
import type { DrainContext } from "../../store/pass.ts";
import { readState, writeState } from "../../store/state.ts";
import { callModel } from "./ask.ts";
import { ALONE_AFTER_FAILURES, type Batch, dropParts, groupTurns, nextBatch, type Part } from "./batch.ts";
import { consolidate } from "./consolidate.ts";
import { loadMode, type Mode } from "./modes.ts";
import * as health from "./providers/health.ts";
import { listObservers, type Observer } from "./providers/observers.ts";
import { Failure } from "./providers/provider.ts";
import * as queue from "./refinements.ts";
import { readReply } from "./reply.ts";
import { chargedToday, estimateCost } from "./usage.ts";

/** End events are unreliable, so a session that is silent for this long counts as ended. */
const IDLE_MS = 30 * MINUTE_MS;
const TEST_QUESTION = { system: "This is a test of the connection.", user: "Reply with OK.", replyTokens: 64 };
const VARIABLES_STATE = "observer.variables";
const REQUIRED = ["provider", "baseUrl", "apiKey"] as const;

interface Run extends DrainContext {
  observers: Observer[];
  mode: Mode;
  /** When the user started this drain, if they did. */
  askedAt?: number;
  /** The tokens that the calls under way are expected to cost. */
  reserved: number;
  overBudget?: boolean;
  /** Why a turn failed even when it was sent by itself. */
  stuck?: string;
}

const isIdle = ({ lastAt }: queue.WaitingTurn): boolean => Date.now() - lastAt > IDLE_MS;
const countForgotten = (db: Db): number | undefined => selectValue(db, "SELECT count(*) FROM tombstones");

function finishParts(db: Db, turns: queue.WaitingTurn[], parts: Part[]): void {
  for (const { turn, to } of parts) queue.markRefined(db, turn.id, to);
  dropParts(turns, parts);
}

/** A batch that crashes the server looks like an outage or a hang. On a second failure, a tiny request tells them apart. */
async function isBatchAtFault(observer: Observer, batch: Batch, { kind, hints }: Failure): Promise<boolean> {
  if (health.isRequestFault(kind)) return true;
  const { trouble } = health.readHealth(observer);
  const again = (trouble?.count ?? 0) > 1 || batch.last.turn.failures > 0;
  if (!again || hints.retryAt || (kind !== "outage" && kind !== "hang")) return false;
  const isDown = (await callModel(observer, batch.last.turn.projectId, TEST_QUESTION, String)) instanceof Failure;
  // A failed probe must not lengthen the back-off.
  if (isDown) health.updateHealth(observer, { trouble });
  return !isDown;
}

/** Sends the session's next batch, and removes what is done from `turns`. False when no more of it can be sent now. */
async function sendBatch(run: Run, turns: queue.WaitingTurn[]): Promise<boolean> {
  const { db, settings, mode } = run;
  const observer = run.observers.find((each) => health.isAvailable(each, run.askedAt));
  if (!observer || run.overBudget) return false;
  // Since the run began, the user may have turned the provider off, or excluded this project by a setting or `.mem-off`.
  if (!Bun.deepEquals(loadConfig().settings, settings)) {
    run.defer("The settings have changed, so the turns that are left wait for the next drain.");
    return false;
  }
  if (groupTurns(db, settings, turns.slice(0, 1)).length === 0) return false;
  const forgotten = countForgotten(db);
  const batch = nextBatch(observer, mode, turns);
  const { question, parts, last } = batch;
  if (!question) {
    write(db, () => finishParts(db, turns, parts));
    return true;
  }
  if (!(run.foreground || batch.isClosed || last.turn.failures > 0 || isIdle(last.turn))) return false;
  const cost = estimateCost(question).total;
  run.overBudget = chargedToday(db) + run.reserved + cost > settings.dailyTokenBudget;
  if (run.overBudget) return false;
  run.reserved += cost;
  const result = await callModel(observer, last.turn.projectId, question, readReply);
  run.reserved -= cost;
  if (!(result instanceof Failure)) {
    // The reply may repeat what was forgotten during the call. Then it is dropped, and the batch is made again.
    write(db, () => {
      if (countForgotten(db) === forgotten) finishParts(db, turns, consolidate(observer, batch, result));
    });
    return true;
  }
  if (result.kind === "overflow" && health.narrowWindow(observer, batch.window, question, result)) return true;
  if (!(await isBatchAtFault(observer, batch, result))) return true;
  for (const { turn } of parts) turn.failures = queue.markFailed(db, turn.id, result.message);
  // Failed turns are sent again in a smaller batch, and then one by one. One that fails alone waits for the next drain.
  if (last.turn.failures > ALONE_AFTER_FAILURES) {
    run.stuck = health.describeFailure(observer, result);
    turns.shift();
  }
  return true;
}

async function sendAll(run: Run, waiting: queue.WaitingTurn[]): Promise<void> {
  const { db, settings, foreground, observers } = run;
  const ready = waiting.filter((turn) => foreground || turn.closed || isIdle(turn));
  const projects = groupTurns(db, settings, ready);
  const sessions = projects.flat();
  const countLeft = (): number => sessions.reduce((sum, turns) => sum + turns.length, 0);
  const total = countLeft();
  // A model on this machine only gets slower when it is asked twice at once.
  const local = observers.some(({ kind, url }) => kind === "own" && url);
  const workers = Array.from({ length: local ? 1 : settings.maxConcurrentAgents }, async () => {
    while (projects.length > 0)
      for (const turns of projects.shift() ?? [])
        while (turns.length > 0 && (await sendBatch(run, turns)))
          run.progress(`Refined ${total - countLeft()} of ${plural(total, "turn")}`);
  });
  for (const ended of await Promise.allSettled(workers)) if (ended.status === "rejected") throw ended.reason;
}

/** Tells the user what was put off. Throws if a provider is still failing, so that the drain keeps its fault. */
function reportOutcome({ db, settings, defer, observers, stuck, overBudget }: Run): void {
  const { waiting } = queue.measureQueue(db);
  const left = waiting > 0 ? `. ${plural(waiting, "turn")} left to refine` : "";
  const faults = new Set(stuck ? [stuck] : []);
  for (const { text, severity } of observers.flatMap((each) => health.explainUnavailable(each) ?? [])) {
    if (severity === "lasting" || (severity === "temporary" && waiting > 0)) faults.add(text);
    else defer(`${text}${left}.`);
  }
  const used = `${formatCount(chargedToday(db))} of ${formatCount(settings.dailyTokenBudget)} tokens`;
  if (overBudget) defer(`Today's budget has no room for another request (${used}, set by dailyTokenBudget)${left}.`);
  for (const text of queue.describeHeldTurns(db)) if (text) defer(text);
  // A fault is logged whenever its text changes, so it leaves out the count of turns.
  if (faults.size > 0) throw new MemError([...faults].join(". "));
}

/** The settings of a provider that came from environment variables, and are missing from `settings.json`. */
type FromVariables = { provider: string; settings: (typeof REQUIRED)[number][]; advice: string };

/** The drains that hooks start get no `MEM_*` variables and no keys. Undefined when `settings.json` has all they need. */
export function findVariables({ name: provider, settings, key }: Observer): FromVariables | undefined {
  const [file, given] = [loadConfig({}).settings, { ...settings, apiKey: key }];
  const names = REQUIRED.filter((key) => given[key] && (key === "provider" ? file[key] === "builtin" : !file[key]));
  const commands = names.map((name) => `\`mem config set ${name} …\``).join(", ");
  const advice = `The drains that hooks start cannot see your variables, so turns are refined only when you run \`mem drain\`. To refine in the background: ${commands}`;
  return names.length > 0 ? { provider, settings: names, advice } : undefined;
}

/** Whether the user's own drain relied on a variable that this one lacks, so that the work is left to theirs. */
function lacksVariables({ db, settings }: DrainContext): boolean {
  const last = readState<FromVariables>(db, VARIABLES_STATE);
  if (settings.provider === "builtin") return !!last?.settings.includes("provider");
  return settings.provider === last?.provider && last.settings.some((name) => !settings[name]);
}

export async function refine(context: DrainContext): Promise<void> {
  const { db, settings, foreground, defer } = context;
  if (!foreground && lacksVariables(context)) {
    // This drain cannot reach the provider, so it must not clear the provider's fault by succeeding.
    const fault = listFaults().find(({ name }) => name === "observer");
    if (fault) throw new MemError(fault.message);
    return;
  }
  const observers = listObservers(db, settings);
  const variables = foreground && observers[0] ? findVariables(observers[0]) : undefined;
  if (foreground) writeState(db, VARIABLES_STATE, variables);
  if (variables) defer(variables.advice);
  if (observers.length === 0) return;
  const waiting = queue.waitingTurns(db);
  for (const observer of observers) {
    if (waiting.length > 0 && observer.name === "codex")
      health.updateHealth(observer, { quotas: (await import("./providers/codex.ts")).readQuotas(db) });
    // With nothing to send, a failure cannot be checked again. `mem drain` then assumes that the user has mended it.
    if (waiting.length === 0 && foreground && !health.readHealth(observer).trouble?.retryAt)
      health.updateHealth(observer, { trouble: undefined });
  }
  const askedAt = foreground ? Date.now() : undefined;
  const run: Run = { ...context, observers, askedAt, mode: loadMode(settings.mode), reserved: 0 };
  await sendAll(run, waiting);
  reportOutcome(run);
}

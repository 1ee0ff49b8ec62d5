/** What is known of an observer between drains, and so whether it may be asked now. */
import { clip } from "../../../core/text.ts";
import { DAY_MS, formatMinute, HOUR_MS, MINUTE_MS } from "../../../core/time.ts";
import { log } from "../../../log/log.ts";
import type { Dialect } from "../../../settings/presets.ts";
import { readState, writeState } from "../../../store/state.ts";
import type { Observer } from "./observers.ts";
import { type Failure, type FailureKind, type Question, REQUEST_FAULTS, USER_FAULTS } from "./provider.ts";

/** This many failures in a row are blamed on the provider, even if each could be its request's fault. */
const MAX_REQUEST_FAILURES = 4;
/** Low enough for code, paths and CJK text, which all take more tokens than English. */
const BYTES_PER_TOKEN = 3;
const MIN_WINDOW_TOKENS = 4096;
const MAX_REPLY_TOKENS = 8192;

/** How much is used of one of a subscription's limits, such as the weekly one. */
export type Quota = { percent: number; resetsAt: number };
/** The last of `count` failures in a row. `at` is its time, and `since` that of the first of its kind. */
type FailureStreak = { kind: FailureKind; message: string; count: number; at: number; since: number; retryAt?: number };

interface Health {
  lastSuccess?: number;
  trouble?: FailureStreak;
  dialect: Dialect;
  /** The smaller context window in use since a request overflowed. After a day the full one is tried again. */
  narrowed?: { window: number; at: number };
  quotas?: Quota[];
}

const needsUser = (kind: FailureKind): boolean => USER_FAULTS.some((each) => each === kind);
export const isRequestFault = (kind: FailureKind): boolean => REQUEST_FAULTS.some((each) => each === kind);

export function readHealth({ db, id }: Observer): Health {
  return readState<Health>(db, `observer ${id}`) ?? { dialect: {} };
}

export function updateHealth(observer: Observer, changes: Partial<Health>): void {
  writeState(observer.db, `observer ${observer.id}`, { ...readHealth(observer), ...changes });
}

/** If another call failed after this one began, its back-off stays. */
export function recordSuccess(observer: Observer, startedAt: number): void {
  const { trouble } = readHealth(observer);
  const stays = trouble && trouble.at > startedAt && !isRequestFault(trouble.kind);
  updateHealth(observer, { lastSuccess: Date.now(), trouble: stays ? trouble : undefined });
}

export function recordFailure(observer: Observer, failure: Failure): Failure {
  const [{ kind, message, hints }, before, at] = [failure, readHealth(observer).trouble, Date.now()];
  const retryAt = hints.retryAt && Math.min(hints.retryAt, at + DAY_MS);
  const since = before?.kind === kind ? before.since : at;
  updateHealth(observer, { trouble: { kind, message, since, at, count: (before?.count ?? 0) + 1, retryAt } });
  log("info", "observer", `${observer.name}, ${kind}: ${message}`);
  return failure;
}

/** The usable context window, and how request and reply share it. A small daily budget still buys a small request. */
export function findWindow(observer: Observer): { tokens: number; promptBytes: number; replyTokens: number } {
  const { narrowed } = readHealth(observer);
  const learned = narrowed && Date.now() - narrowed.at < DAY_MS ? narrowed.window : observer.window;
  const tokens = Math.min(learned, Math.max(MIN_WINDOW_TOKENS, observer.settings.dailyTokenBudget));
  const replyTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(tokens / 4));
  return { tokens, replyTokens, promptBytes: (tokens - replyTokens) * BYTES_PER_TOKEN };
}

/** After an overflow, takes the window that the provider named, or one well under the request. False if none is smaller. */
export function narrowWindow(observer: Observer, tokens: number, question: Question, { hints }: Failure): boolean {
  const used = Buffer.byteLength(question.system + question.user) / BYTES_PER_TOKEN + question.replyTokens;
  const named = hints.window ?? tokens;
  const window = Math.max(MIN_WINDOW_TOKENS, Math.floor(named < tokens ? named : 0.6 * used));
  if (window < tokens) updateHealth(observer, { narrowed: { window, at: Date.now() }, trouble: undefined });
  return window < tokens;
}

function explainQuotaPause({ name, settings }: Observer, quotas: Quota[] = []): string | undefined {
  const full = quotas.filter(({ percent, resetsAt }) => percent >= settings.quotaStopPercent && resetsAt > Date.now());
  const [last] = full.sort((a, b) => b.resetsAt - a.resetsAt);
  if (!last) return undefined;
  return `${name} is at ${last.percent}% of its subscription's quota, so it is paused until ${formatMinute(last.resetsAt)} (quotaStopPercent is ${settings.quotaStopPercent})`;
}

/** `userAskedAt` is when the user ran the command. That ends an earlier back-off, but not a wait that the provider named. */
export function isAvailable(observer: Observer, userAskedAt?: number): boolean {
  const { trouble, quotas } = readHealth(observer);
  if (observer.unusable || observer.postponed || explainQuotaPause(observer, quotas)) return false;
  if (!trouble || (isRequestFault(trouble.kind) && trouble.count < MAX_REQUEST_FAILURES)) return true;
  if (trouble.retryAt && trouble.retryAt > Date.now()) return false;
  if (userAskedAt) return trouble.at < userAskedAt;
  const firstWait = needsUser(trouble.kind) || trouble.kind === "quota" ? 15 * MINUTE_MS : MINUTE_MS;
  return Date.now() >= trouble.at + Math.min(HOUR_MS, firstWait * 2 ** (trouble.count - 1));
}

/** What went wrong, in the provider's own words too, and what to do. */
export function describeFailure(observer: Observer, failure: Failure | FailureStreak): string {
  const { name, model, kind, settingNames: names, withheld } = observer;
  const otherModel = kind === "own" ? "Name one that the server has" : "It may be retired";
  const newKey = withheld ?? `Run \`mem config set ${names.apiKey} <key>\``;
  const checkAddress = `Check ${names.baseUrl}, which usually ends in /v1`;
  const texts: Record<FailureKind, [cause: string, cure?: string]> = {
    key: kind === "client" ? ["is not logged in", `Run \`${name}\` and log in`] : ["refused the API key", newKey],
    credit: ["is out of credit or over its spending limit", "Add credit, or choose another provider"],
    model: [`has no model "${model}"`, `${otherModel}: run \`mem config set ${names.model} NAME\``],
    setup: ["is not set up right", kind === "client" ? "Update it" : checkAddress],
    rate: ["is at its rate limit"],
    quota: ["has used up its quota"],
    outage: ["is unavailable"],
    hang: ["did not answer", "A slow model needs a larger llmTimeoutMs"],
    overflow: ["has too small a context window", "Give the model at least 4,096 tokens"],
    garbage: ["gave an unusable reply", "If that goes on, choose a stronger model"],
    refused: ["turned the request down"],
  };
  const [cause, cure = "It is tried again later"] = texts[failure.kind];
  const retryAt = ("retryAt" in failure && failure.retryAt) || 0;
  const next = retryAt > Date.now() ? `It is not asked again before ${formatMinute(retryAt)}` : cure;
  return `${name} ${cause} (${clip(failure.message, 200)}). ${next}`;
}

/** A pause is no fault, and a temporary fault matters only while work waits. */
type Problem = { text: string; severity: "lasting" | "temporary" | "pause" };

export function explainUnavailable(observer: Observer): Problem | undefined {
  const [{ name, unusable, postponed }, { trouble, quotas }] = [observer, readHealth(observer)];
  if (unusable) return { text: `${name} cannot be used: ${unusable}`, severity: "lasting" };
  if (postponed) return { text: postponed, severity: "temporary" };
  const text = trouble ? describeFailure(observer, trouble) : explainQuotaPause(observer, quotas);
  if (!text) return undefined;
  // A rate limit that holds for a day is a fault.
  if (!trouble || trouble.kind === "quota" || (trouble.kind === "rate" && trouble.at - trouble.since < DAY_MS))
    return { text, severity: "pause" };
  return { text, severity: needsUser(trouble.kind) ? "lasting" : "temporary" };
}

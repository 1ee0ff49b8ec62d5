/** What is known of an observer between drains: its last success, its failure and back-off, and what it has taught us. */
import { clip } from "../../../core/text.ts";
import { DAY_MS, formatMinute, HOUR_MS, MINUTE_MS } from "../../../core/time.ts";
import { log } from "../../../log/log.ts";
import type { Settings } from "../../../settings/all.ts";
import type { Db } from "../../../store/database.ts";
import { readState, writeState } from "../../../store/state.ts";
import type { Failure, FailureKind } from "./failure.ts";
import type { Observer } from "./observers.ts";
import { PRESETS } from "./presets.ts";
import type { Dialect, Quota } from "./provider.ts";

const MESSAGE_CHARS = 200;
/** This many failures in a row are the provider's, even if each could be its request's. */
const MAX_REQUEST_FAILURES = 4;

interface Trouble {
  kind: FailureKind;
  message: string;
  /** When the first and the last of these failures in a row happened, and how many there were. */
  since: number;
  at: number;
  count: number;
  /** When the provider said to come back. */
  retryAt?: number;
}

interface Health {
  lastSuccess?: number;
  trouble?: Trouble;
  dialect: Dialect;
  /** The window that an overflow left it with. After a day the full one is tried again. */
  narrowed?: { window: number; at: number };
  quotas?: Quota[];
}

export function readHealth(db: Db, { id }: Observer): Health {
  return readState<Health>(db, `observer ${id}`) ?? { dialect: {} };
}

export function updateHealth(db: Db, observer: Observer, changes: Partial<Health>): void {
  writeState(db, `observer ${observer.id}`, { ...readHealth(db, observer), ...changes });
}

/** A call that began before another one failed says nothing about when to come back. */
export function noteSuccess(db: Db, observer: Observer, startedAt: number): void {
  const { trouble } = readHealth(db, observer);
  const later = trouble && trouble.at > startedAt && !isAboutRequest(trouble);
  updateHealth(db, observer, { lastSuccess: Date.now(), trouble: later ? trouble : undefined });
}

export function noteFailure(db: Db, observer: Observer, failure: Failure): Failure {
  const [{ kind, message, hints }, before, at] = [failure, readHealth(db, observer).trouble, Date.now()];
  const retryAt = hints.retryAt && Math.min(hints.retryAt, at + DAY_MS);
  const since = before?.kind === kind ? before.since : at;
  updateHealth(db, observer, { trouble: { kind, message, since, at, count: (before?.count ?? 0) + 1, retryAt } });
  log("info", "observer", `${observer.endpoint.name}, ${kind}: ${message}`);
  return failure;
}

/** In tokens. A budget smaller than a full batch still buys a small one. */
export function usableWindow(db: Db, observer: Observer, { dailyTokenBudget }: Settings): number {
  const { narrowed } = readHealth(db, observer);
  const learned = narrowed && Date.now() - narrowed.at < DAY_MS ? narrowed.window : observer.window;
  return Math.min(learned, Math.max(4096, dailyTokenBudget));
}

/** It takes the user to mend these. */
const NEEDS_USER: FailureKind[] = ["key", "credit", "model", "setup"];

/** Whether another request might well succeed. */
export function isAboutRequest({ kind }: Pick<Trouble, "kind">): boolean {
  return ["garbage", "refused", "overflow"].includes(kind);
}

/** `userAskedAt` is when the user ran the command. They wait for no back-off from before it, unless the provider named one. */
function isBackingOff({ trouble }: Health, userAskedAt?: number): boolean {
  if (!trouble || (isAboutRequest(trouble) && trouble.count < MAX_REQUEST_FAILURES)) return false;
  if (trouble.retryAt && trouble.retryAt > Date.now()) return true;
  if (userAskedAt) return trouble.at >= userAskedAt;
  const first = NEEDS_USER.includes(trouble.kind) || trouble.kind === "quota" ? 15 * MINUTE_MS : MINUTE_MS;
  return Date.now() < trouble.at + Math.min(HOUR_MS, first * 2 ** (trouble.count - 1));
}

/** Why the quota guard holds it back, if it does. */
function explainQuotaPause({ endpoint }: Observer, { quotas = [] }: Health, settings: Settings): string | undefined {
  const [quota] = quotas
    .filter(({ percent, resetsAt }) => percent >= settings.quotaStopPercent && resetsAt > Date.now())
    .sort((a, b) => b.resetsAt - a.resetsAt);
  return (
    quota &&
    `${endpoint.name} is at ${quota.percent}% of its subscription's quota, so it is paused until ${formatMinute(quota.resetsAt)} (quotaStopPercent is ${settings.quotaStopPercent})`
  );
}

/** What went wrong, in the provider's own words too, and what to do. */
export function describeTrouble({ endpoint, names, withheld }: Observer, failure: Failure | Trouble): string {
  const client = PRESETS[endpoint.name].kind === "client";
  const otherModel = PRESETS[endpoint.name].kind === "own" ? "Name one that the server has" : "It may be retired";
  const newKey = withheld ?? `Run \`mem config set ${names.apiKey} <key>\``;
  const later = "It is tried again later";
  const texts: Record<FailureKind, [cause: string, cure: string]> = {
    key: client ? ["is not logged in", `Run \`${endpoint.name}\` and log in`] : ["refused the API key", newKey],
    credit: ["is out of credit or over its spending limit", "Add credit, or choose another provider"],
    model: [`has no model "${endpoint.model}"`, `${otherModel}: run \`mem config set ${names.model} NAME\``],
    setup: ["is not set up right", client ? "Update it" : `Check ${names.baseUrl}, which usually ends in /v1`],
    rate: ["is at its rate limit", later],
    quota: ["has used up its quota", later],
    outage: ["is unavailable", later],
    hang: ["did not answer", "A slow model needs a larger llmTimeoutMs"],
    overflow: ["has too small a context window", "Give the model at least 4,096 tokens"],
    garbage: ["gave an unusable reply", "If that goes on, choose a stronger model"],
    refused: ["turned the request down", later],
  };
  const [[cause, cure], retryAt = 0] = [texts[failure.kind], "at" in failure ? failure.retryAt : 0];
  const next = retryAt > Date.now() ? `It is not asked again before ${formatMinute(retryAt)}` : cure;
  return `${endpoint.name} ${cause} (${clip(failure.message, MESSAGE_CHARS)}). ${next}`;
}

export function isAvailable(db: Db, observer: Observer, settings: Settings, userAskedAt?: number): boolean {
  const health = readHealth(db, observer);
  const barred = observer.unusable ?? observer.postponed ?? explainQuotaPause(observer, health, settings);
  return !barred && !isBackingOff(health, userAskedAt);
}

/** What is wrong with an observer, if anything. A pause is no fault, and a temporary fault matters only while work waits. */
export function explainUnavailable(
  db: Db,
  observer: Observer,
  settings: Settings,
): { text: string; severity: "lasting" | "temporary" | "pause" } | undefined {
  const health = readHealth(db, observer);
  const { trouble } = health;
  if (observer.unusable)
    return { text: `${observer.endpoint.name} cannot be used: ${observer.unusable}`, severity: "lasting" };
  if (observer.postponed) return { text: observer.postponed, severity: "temporary" };
  const text = trouble ? describeTrouble(observer, trouble) : explainQuotaPause(observer, health, settings);
  // These are a provider's ways to say "later", but a rate limit that holds for a day is a fault.
  const paused =
    !trouble || trouble.kind === "quota" || (trouble.kind === "rate" && trouble.at - trouble.since < DAY_MS);
  const severity = paused ? "pause" : NEEDS_USER.includes(trouble.kind) ? "lasting" : "temporary";
  return text ? { text, severity } : undefined;
}

/** What is known of an observer between drains: its last success, its failure and back-off, and what it has taught us. */

import { clip } from "../../../core/text.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, minuteOf } from "../../../core/time.ts";
import type { Settings } from "../../../settings/all.ts";
import type { Db } from "../../../store/database.ts";
import { readState, writeState } from "../../../store/state.ts";
import type { FailureKind } from "../providers/failure.ts";
import { PRESETS } from "../providers/presets.ts";
import type { Dialect, Quota } from "../providers/provider.ts";
import type { Observer } from "./observers.ts";

const MESSAGE_CHARS = 200;

export interface Trouble {
  kind: FailureKind;
  message: string;
  /** When the first and the last of these failures in a row happened, and how many there were. */
  since: number;
  at: number;
  count: number;
  /** When the provider said to come back. */
  retryAt?: number;
}

export interface Standing {
  lastSuccess?: number;
  trouble?: Trouble;
  dialect: Dialect;
  /** The window that an overflow left it with. After a day the full one is tried again. */
  narrowed?: { window: number; at: number };
  quotas?: Quota[];
}

export function standingOf(db: Db, { id }: Observer): Standing {
  return readState<Standing>(db, `observer ${id}`) ?? { dialect: {} };
}

export function saveStanding(db: Db, { id }: Observer, standing: Standing): void {
  writeState(db, `observer ${id}`, standing);
}

/** In tokens. A budget smaller than a full batch still buys a small one. */
export function windowOf({ window }: Observer, { narrowed }: Standing, { dailyTokenBudget }: Settings): number {
  const learned = narrowed && Date.now() - narrowed.at < DAY_MS ? narrowed.window : window;
  return Math.min(learned, Math.max(4096, dailyTokenBudget));
}

const LASTING: FailureKind[] = ["key", "credit", "model", "setup"];

/** Whether it takes the user to mend it. */
export function isLasting({ kind }: Trouble): boolean {
  return LASTING.includes(kind);
}

/** Whether it is the provider's way to say "later", and so no fault. A rate limit that holds for a day is one. */
export function isPause({ kind, since, at }: Trouble): boolean {
  return kind === "quota" || (kind === "rate" && at - since < DAY_MS);
}

/** When a drain that nobody is watching may ask again. */
export function backOffUntil(trouble: Trouble): number {
  const first = isLasting(trouble) || trouble.kind === "quota" ? 15 * MINUTE_MS : MINUTE_MS;
  return trouble.retryAt ?? trouble.at + Math.min(HOUR_MS, first * 2 ** (trouble.count - 1));
}

/** Why the quota guard holds it back, if it does. */
export function guardOf({ endpoint }: Observer, { quotas = [] }: Standing, settings: Settings): string | undefined {
  const [quota] = quotas
    .filter(({ percent, resetsAt }) => percent >= settings.quotaStopPercent && resetsAt > Date.now())
    .sort((a, b) => b.resetsAt - a.resetsAt);
  return (
    quota &&
    `${endpoint.name} is at ${quota.percent}% of its subscription's quota, so it is paused until ${minuteOf(quota.resetsAt)} (quotaStopPercent is ${settings.quotaStopPercent})`
  );
}

function causeAndCure({ endpoint, names, withheld }: Observer, kind: FailureKind): [string, string] {
  const client = PRESETS[endpoint.name].kind === "client";
  const otherModel = PRESETS[endpoint.name].kind === "own" ? "Name one that the server has" : "It may be retired";
  const newKey = withheld ?? `Run \`mem config set ${names.apiKey} <key>\``;
  const later = "It is tried again later";
  const texts: Record<FailureKind, [string, string]> = {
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
  return texts[kind];
}

/** What went wrong, in the provider's own words too, and what to do. */
export function describe(
  observer: Observer,
  { kind, message, retryAt }: Pick<Trouble, "kind" | "message" | "retryAt">,
): string {
  const [cause, cure] = causeAndCure(observer, kind);
  const next = retryAt && retryAt > Date.now() ? `It is not asked again before ${minuteOf(retryAt)}` : cure;
  return `${observer.endpoint.name} ${cause} (${clip(message, MESSAGE_CHARS)}). ${next}`;
}

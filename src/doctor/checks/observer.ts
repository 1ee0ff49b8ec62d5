import type { Check } from "../../core/check.ts";
import { MemError } from "../../core/errors.ts";
import { grouped, plural } from "../../core/text.ts";
import { DAY_MS, duration } from "../../core/time.ts";
import { loadMode } from "../../observe/model/modes.ts";
import { refineBacklog } from "../../observe/model/refinements.ts";
import { type Observer, observersOf } from "../../observe/model/refining/observers.ts";
import { awaitingUser } from "../../observe/model/refining/pass.ts";
import { describe, guardOf, isPause, standingOf } from "../../observe/model/refining/standing.ts";
import { onlyInVariables, relianceAdvice } from "../../observe/model/refining/variables.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import type { Patient } from "../check.ts";

type Finding = [Check["status"], string | false | undefined];

const ago = (time: number): string => duration(Date.now() - time);

function ofObserver(db: Db, settings: Settings, observer: Observer): Finding[] {
  const standing = standingOf(db, observer);
  const { lastSuccess, trouble } = standing;
  const { name, model } = observer.endpoint;
  return [
    ["ok", `${name} (${model}): ${lastSuccess ? `last success ${ago(lastSuccess)} ago` : "no success yet"}`],
    ["fail", observer.unusable && `It cannot be used: ${observer.unusable}`],
    [
      trouble && isPause(trouble) ? "warn" : "fail",
      trouble && `For ${ago(trouble.since)}, ${describe(observer, trouble)}`,
    ],
    ["warn", guardOf(observer, standing, settings)],
    ["warn", !trouble && observer.withheld],
  ];
}

function ofQueue(db: Db, settings: Settings, { endpoint }: Observer): Finding[] {
  const backlog = refineBacklog(db);
  const { aside, unasked } = awaitingUser(backlog);
  const [used, budget] = [chargedToday(db), settings.dailyTokenBudget];
  const relied = onlyInVariables(settings, endpoint.key);
  return [
    [
      backlog.since && Date.now() - backlog.since > DAY_MS ? "warn" : "ok",
      backlog.since !== null && `${plural(backlog.waiting, "turn")} waiting, the oldest for ${ago(backlog.since)}`,
    ],
    [used >= 0.95 * budget ? "warn" : "ok", `${grouped(used)} of today's ${grouped(budget)} tokens are used`],
    ["warn", aside],
    ["warn", relied.length > 0 && relianceAdvice(relied)],
    ["ok", unasked],
  ];
}

function checkOf(name: string, findings: Finding[]): Check {
  const found = findings.filter(([, text]) => text);
  const status = (["fail", "warn"] as const).find((worst) => found.some(([own]) => own === worst)) ?? "ok";
  return { name, status, detail: found.map(([, text]) => text).join("\n") };
}

export default function examine({ db, config: { settings } }: Patient): Check[] {
  if (!db) return [];
  try {
    const [first, fallback] = observersOf(db, settings);
    if (!first) return [checkOf("observer", [["ok", "builtin: no model is used, and nothing is sent."]])];
    loadMode(settings.mode);
    return [
      checkOf("observer", [...ofObserver(db, settings, first), ...ofQueue(db, settings, first)]),
      ...(fallback ? [checkOf("fallback", ofObserver(db, settings, fallback))] : []),
    ];
  } catch (error) {
    if (!(error instanceof MemError)) throw error;
    return [checkOf("observer", [["fail", error.message]])];
  }
}

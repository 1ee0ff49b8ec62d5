import type { Check } from "../../core/check.ts";
import { MemError } from "../../core/errors.ts";
import { grouped, plural } from "../../core/text.ts";
import { DAY_MS, duration } from "../../core/time.ts";
import { loadMode } from "../../observe/model/modes.ts";
import { explainUnavailable, readHealth } from "../../observe/model/providers/health.ts";
import { listObservers, type Observer } from "../../observe/model/providers/observers.ts";
import { refineBacklog } from "../../observe/model/refinements.ts";
import { awaitingUser } from "../../observe/model/refining/pass.ts";
import { adviseOnVariables, findSettingsInVariables } from "../../observe/model/refining/variables.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import type { CheckContext } from "../check.ts";

type Finding = [Check["status"], string | false | undefined];

const ago = (time: number): string => duration(Date.now() - time);

function examineObserver(db: Db, settings: Settings, observer: Observer): Finding[] {
  const { lastSuccess, trouble } = readHealth(db, observer);
  const { name, model } = observer.endpoint;
  const problem = explainUnavailable(db, observer, settings);
  return [
    ["ok", `${name} (${model}): ${lastSuccess ? `last success ${ago(lastSuccess)} ago` : "no success yet"}`],
    [
      problem?.severity === "pause" ? "warn" : "fail",
      problem && (trouble ? `For ${ago(trouble.since)}, ` : "") + problem.text,
    ],
    ["warn", !trouble && observer.withheld],
  ];
}

function examineQueue(db: Db, settings: Settings, { endpoint }: Observer): Finding[] {
  const backlog = refineBacklog(db);
  const { aside, unasked } = awaitingUser(backlog);
  const [used, budget] = [chargedToday(db), settings.dailyTokenBudget];
  const relied = findSettingsInVariables(settings, endpoint.key);
  return [
    [
      backlog.since && Date.now() - backlog.since > DAY_MS ? "warn" : "ok",
      backlog.since !== null && `${plural(backlog.waiting, "turn")} waiting, the oldest for ${ago(backlog.since)}`,
    ],
    [used >= 0.95 * budget ? "warn" : "ok", `${grouped(used)} of today's ${grouped(budget)} tokens are used`],
    ["warn", aside],
    ["warn", relied.length > 0 && adviseOnVariables(relied)],
    ["ok", unasked],
  ];
}

function toCheck(name: string, findings: Finding[]): Check {
  const found = findings.filter(([, text]) => text);
  const status = (["fail", "warn"] as const).find((worst) => found.some(([own]) => own === worst)) ?? "ok";
  return { name, status, detail: found.map(([, text]) => text).join("\n") };
}

export default function examine({ db, config: { settings } }: CheckContext): Check[] {
  if (!db) return [];
  try {
    const [first, fallback] = listObservers(db, settings);
    if (!first) return [toCheck("observer", [["ok", "builtin: no model is used, and nothing is sent."]])];
    loadMode(settings.mode);
    return [
      toCheck("observer", [...examineObserver(db, settings, first), ...examineQueue(db, settings, first)]),
      ...(fallback ? [toCheck("fallback", examineObserver(db, settings, fallback))] : []),
    ];
  } catch (error) {
    if (!(error instanceof MemError)) throw error;
    return [toCheck("observer", [["fail", error.message]])];
  }
}

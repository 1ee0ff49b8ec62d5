import type { Check } from "../../core/check.ts";
import { MemError } from "../../core/errors.ts";
import { grouped, plural } from "../../core/text.ts";
import { DAY_MS, duration } from "../../core/time.ts";
import { loadMode } from "../../observe/model/modes.ts";
import { explainUnavailable, readHealth } from "../../observe/model/providers/health.ts";
import { listObservers, type Observer } from "../../observe/model/providers/observers.ts";
import { findVariables } from "../../observe/model/refine.ts";
import { describeHeldTurns, measureQueue } from "../../observe/model/refinements.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import type { CheckContext } from "../check.ts";

type Finding = [Check["status"], string | false | undefined];

const ago = (time: number): string => duration(Date.now() - time);

function examineObserver(observer: Observer): Finding[] {
  const { lastSuccess, trouble } = readHealth(observer);
  const { name, model } = observer;
  const problem = explainUnavailable(observer);
  return [
    ["ok", `${name} (${model}): ${lastSuccess ? `last success ${ago(lastSuccess)} ago` : "no success yet"}`],
    [
      problem?.severity === "pause" ? "warn" : "fail",
      problem && (trouble ? `For ${ago(trouble.since)}, ` : "") + problem.text,
    ],
    ["warn", !trouble && observer.withheld],
  ];
}

function examineQueue(observer: Observer): Finding[] {
  const { db, settings } = observer;
  const [{ waiting, since }, [aside, unasked]] = [measureQueue(db), describeHeldTurns(db)];
  const [used, budget] = [chargedToday(db), settings.dailyTokenBudget];
  const isOld = since !== null && Date.now() - since > DAY_MS;
  return [
    [isOld ? "warn" : "ok", since !== null && `${plural(waiting, "turn")} waiting, the oldest for ${ago(since)}`],
    [used >= 0.95 * budget ? "warn" : "ok", `${grouped(used)} of today's ${grouped(budget)} tokens are used`],
    ["warn", aside],
    ["warn", findVariables(observer)?.advice],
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
      toCheck("observer", [...examineObserver(first), ...examineQueue(first)]),
      ...(fallback ? [toCheck("fallback", examineObserver(fallback))] : []),
    ];
  } catch (error) {
    if (!(error instanceof MemError)) throw error;
    return [toCheck("observer", [["fail", error.message]])];
  }
}

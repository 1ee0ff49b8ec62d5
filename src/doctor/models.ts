/** The checks of the embedding model and of the model observer. */

import { formatCount, plural } from "../core/text.ts";
import { DAY_MS, duration } from "../core/time.ts";
import { chosenModel, readVectorModel } from "../embed/model.ts";
import { countUnembedded, DOWNLOAD_STATE, type FailedDownload } from "../embed/pass.ts";
import { loadSqliteVec } from "../embed/sqlite-vec.ts";
import { loadMode } from "../observe/model/modes.ts";
import { explainUnavailable, readHealth } from "../observe/model/providers/health.ts";
import { listObservers, type Observer } from "../observe/model/providers/observers.ts";
import { findVariables } from "../observe/model/refine.ts";
import { describeHeldTurns, measureQueue } from "../observe/model/refinements.ts";
import { chargedToday } from "../observe/model/usage.ts";
import type { Settings } from "../settings/all.ts";
import type { Db } from "../store/database.ts";
import { readState } from "../store/state.ts";
import { type Finding, fail, ok, warn } from "./check.ts";

const KEYWORDS_ONLY = "so search uses keywords only";

export async function checkEmbedding(db: Db, settings: Settings): Promise<Finding> {
  if (settings.embedding === "none") return ok(`off, ${KEYWORDS_ONLY}`);
  const [model, space, waiting] = [await chosenModel(settings), readVectorModel(db), countUnembedded(db)];
  if (!model) {
    const failed = readState<FailedDownload>(db, DOWNLOAD_STATE);
    const detail = `no model yet, ${KEYWORDS_ONLY}.`;
    if (failed) return warn(`${detail} ${failed.reason}. \`mem drain\` tries again, or set embeddingFolder`);
    return (space ? warn : ok)(`${detail} The next drain that has memories to embed gets it`);
  }
  if (space && space.model !== model.name)
    return warn(`the vectors are from ${space.model}, ${KEYWORDS_ONLY} until \`mem drain\` has run`);
  const refusal = settings.sqliteVec ? await loadSqliteVec(db) : "sqliteVec is off";
  const scan = refusal ? `without sqlite-vec, with the same results (${refusal})` : "with sqlite-vec";
  const left = waiting > 0 ? `; ${plural(waiting, "memory", "memories")} to embed` : "";
  return ok(`${model.name}, searched ${scan}${left}`);
}

const ago = (time: number): string => duration(Date.now() - time);

function* examineProvider(observer: Observer): Generator<Finding> {
  const { lastSuccess, trouble } = readHealth(observer);
  const success = lastSuccess ? `last success ${ago(lastSuccess)} ago` : "no success yet";
  yield ok(`${observer.name} (${observer.model}): ${success}`);
  const problem = explainUnavailable(observer);
  const lasting = trouble ? `For ${ago(trouble.since)}, ` : "";
  if (problem) yield (problem.severity === "pause" ? warn : fail)(lasting + problem.text);
  if (!trouble && observer.withheld) yield warn(observer.withheld);
}

function* examineQueue(observer: Observer): Generator<Finding> {
  const { waiting, since } = measureQueue(observer.db);
  if (since !== null)
    yield (Date.now() - since > DAY_MS ? warn : ok)(`${plural(waiting, "turn")} waiting, the oldest for ${ago(since)}`);
  const [used, budget] = [chargedToday(observer.db), observer.settings.dailyTokenBudget];
  yield (used >= 0.95 * budget ? warn : ok)(`${formatCount(used)} of today's ${formatCount(budget)} tokens are used`);
  const [setAside, unasked] = describeHeldTurns(observer.db);
  for (const warning of [setAside, findVariables(observer)?.advice]) if (warning) yield warn(warning);
  if (unasked) yield ok(unasked);
}

/** Merges findings into one, which has a line for each and the worst of their statuses. */
function combine(name: string, findings: Finding[]): Finding {
  const status = (["fail", "warn"] as const).find((worst) => findings.some((own) => own.status === worst)) ?? "ok";
  return { name, status, detail: findings.map(({ detail }) => detail).join("\n") };
}

export function checkObserver(db: Db, settings: Settings): Finding[] {
  const [first, fallback] = listObservers(db, settings);
  if (!first) return [ok("builtin: no model is used, and nothing is sent.")];
  // Called only so that the check fails when the mode cannot be read.
  loadMode(settings.mode);
  const main = combine("observer", [...examineProvider(first), ...examineQueue(first)]);
  return fallback ? [main, combine("fallback", [...examineProvider(fallback)])] : [main];
}

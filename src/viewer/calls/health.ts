/** The doctor's checks, and the figures behind `mem stats` and `mem log`. */
import * as v from "valibot";
import { spooledFiles } from "../../capture/spool.ts";
import { wakeDrain } from "../../capture/wake.ts";
import { DAY_MS } from "../../core/time.ts";
import { examine } from "../../doctor/doctor.ts";
import { readLog } from "../../history/log.ts";
import { countBenefit, countStats } from "../../history/stats.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import { loadConfig } from "../../settings/load.ts";
import { countActivity } from "../queries.ts";
import { COUNT, call, IN_PROJECT, NOTHING, scopeIn } from "./call.ts";

const LOG_ENTRIES = 10;

/** Without a project it opens nothing itself, so it also works when the database is damaged. */
export const checks = call(v.object(IN_PROJECT), async (input, context) => {
  const place = input.project ? scopeIn(context, input).place : context.here;
  return { project: place.name, list: (await examine(place)).checks };
});

export const stats = call(v.object({ ...IN_PROJECT, days: COUNT }), ({ project, days }, context) => {
  const { db } = context;
  const { projectId } = scopeIn(context, { project }).filter;
  const { provider, dailyTokenBudget } = loadConfig().settings;
  return {
    ...countStats(db, projectId),
    benefit: countBenefit(db, projectId, Date.now() - days * DAY_MS),
    log: readLog(db, { projectId, limit: LOG_ENTRIES }),
    spooled: spooledFiles().length,
    activity: countActivity(db, projectId),
    observer: { provider, budget: dailyTokenBudget, usedToday: chargedToday(db) },
  };
});

export const drain = call(NOTHING, async (_, { db, catchUp }) => {
  await catchUp(db);
  wakeDrain();
});

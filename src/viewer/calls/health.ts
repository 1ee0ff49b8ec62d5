/** The doctor's checks, and the figures behind `mem stats`. */
import * as v from "valibot";
import { spooledFiles } from "../../capture/spool.ts";
import { wakeDrain } from "../../capture/wake.ts";
import { examine } from "../../doctor/doctor.ts";
import { countStats } from "../../history/stats.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import { loadConfig } from "../../settings/load.ts";
import { activityOf } from "../queries.ts";
import { call, IN_PROJECT, NOTHING, scopeIn } from "./call.ts";

/** It reads the whole database, and is the one call that must work when that cannot be opened. */
export const checks = call(NOTHING, async (_, { here }) => (await examine(here)).checks);

export const stats = call(v.object(IN_PROJECT), (input, context) => {
  const { db } = context;
  const { projectId } = scopeIn(context, input).filter;
  const { provider, dailyTokenBudget } = loadConfig().settings;
  return {
    ...countStats(db, projectId),
    spooled: spooledFiles().length,
    activity: activityOf(db, projectId),
    observer: { provider, budget: dailyTokenBudget, usedToday: chargedToday(db) },
  };
});

export const drain = call(NOTHING, async (_, { db, catchUp }) => {
  await catchUp(db);
  wakeDrain();
});

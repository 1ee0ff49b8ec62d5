/**
 * How the store is doing: what has just changed, the doctor's checks, and the figures behind `mem stats` and `mem log`.
 * The reads behind the first screen are bounded, so it costs the same however large the store is.
 */

import { statSync } from "node:fs";
import * as v from "valibot";
import { spooledFiles } from "../../capture/spool.ts";
import { wakeDrain } from "../../capture/wake.ts";
import type { Event } from "../../core/event.ts";
import { dataPath } from "../../core/paths.ts";
import { clip, oneLine } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import { examine } from "../../doctor/doctor.ts";
import { describeCall } from "../../history/conversation.ts";
import { readLog } from "../../history/log.ts";
import { countBenefit, countStats } from "../../history/stats.ts";
import { listFaults } from "../../log/faults.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import { findProject, listProjects } from "../../projects/projects.ts";
import { loadConfig, settingsPath } from "../../settings/load.ts";
import { type Db, databasePath } from "../../store/database.ts";
import { type EventRow, toEvent } from "../../store/turns.ts";
import { COUNT, call, IN_PROJECT, NOTHING, readScope } from "./call.ts";

const OF_PROJECT = "(?1 IS NULL OR project_id = ?1)";
type Source = { project: string; host: string };

/** The newest events that hooks have journaled and no drain has distilled, newest first. */
function listUndistilled(db: Db, projectId: number | undefined, limit: number): (Event & Source)[] {
  const sql = `SELECT e.*, p.name AS project, s.host
    FROM (SELECT * FROM turns WHERE pending > 0 AND error IS NULL AND NOT imported AND ${OF_PROJECT}
      ORDER BY started_at DESC LIMIT ?2) t
    CROSS JOIN whole_events e ON e.turn_id = t.id AND e.id > t.distilled_to
    JOIN sessions s ON s.id = t.session_id JOIN projects p ON p.id = t.project_id ORDER BY e.id DESC LIMIT ?2`;
  return db
    .query<EventRow & Source, [number | null, number]>(sql)
    .all(projectId ?? null, limit)
    .map((row) => ({ ...toEvent(row), project: row.project, host: row.host }));
}

/** How many events there were by the quarter of an hour in which their turn began, which fits any zone's days. */
function countActivity(db: Db, projectId?: number): { time: number; events: number }[] {
  const sql = `SELECT min(started_at) AS time, sum(events) AS events FROM turns WHERE events > 0 AND ${OF_PROJECT}
    GROUP BY started_at / 900000`;
  return db.query<{ time: number; events: number }, [number | null]>(sql).all(projectId ?? null);
}

const LIVE_EVENTS = 6;
const LINE_CHARS = 240;

/** Changes whenever anything shown may have. It opens nothing, so the page can ask every second. */
export const pulse = call(NOTHING, () =>
  [databasePath(), `${databasePath()}-wal`, settingsPath(), dataPath("spool"), dataPath("faults")]
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    // A mere reader leaves an empty WAL.
    .map((stats) => (stats?.size || stats?.isDirectory() ? `${stats.size}@${stats.mtimeMs}` : ""))
    .join(),
);

/** The projects, most recently active first, and the one to start in. */
export const projects = call(NOTHING, (_, { db, here, projectId }) => {
  const own = findProject(db, here);
  const start = projectId ?? own?.id;
  const newest = db.query<{ time: number | null }, [number]>(
    "SELECT max(time) AS time FROM memories WHERE project_id = ?",
  );
  return {
    list: listProjects(db)
      .map(({ id, name, remote, root }) => ({ id, name, where: remote ?? root, lastAt: newest.get(id)?.time }))
      .sort((a, b) => (b.lastAt ?? 0) - (a.lastAt ?? 0)),
    start: start === undefined ? "all" : `@${start}`,
    /** The working folder's name, while nothing has been recorded there. */
    unrecorded: own ? null : here.name,
    faults: listFaults().length,
  };
});

/** What hooks have reported and no drain has turned into memories, one line for each event. */
export const arriving = call(v.object(IN_PROJECT), (input, context) => ({
  spooled: spooledFiles().length,
  events: listUndistilled(context.db, readScope(context, input).filter.projectId, LIVE_EVENTS).map((event) => {
    const { id, time, kind, call: tool, text, project, host } = event;
    const line = describeCall(event) || clip(oneLine(text), LINE_CHARS);
    return { id, time, project, host, line, type: tool?.action ?? kind };
  }),
}));

const LOG_ENTRIES = 10;

/** Without a project it opens nothing itself, so it also works when the database is damaged. */
export const checks = call(v.object(IN_PROJECT), async (input, context) => {
  const place = input.project ? readScope(context, input).place : context.here;
  return { project: place.name, list: (await examine(place)).checks };
});

export const stats = call(v.object({ ...IN_PROJECT, days: COUNT }), ({ project, days }, context) => {
  const { db } = context;
  const { projectId } = readScope(context, { project }).filter;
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

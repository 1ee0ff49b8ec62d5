/**
 * How `mem` is set up and doing: projects, settings, what has just changed, the doctor's checks and the statistics.
 * The reads behind the first screen are bounded, so it costs the same however large the store is.
 */
import * as v from "valibot";
import { spooledFiles } from "../../capture/spool.ts";
import { dataPath, statIfExists } from "../../core/files.ts";
import { clip, oneLine } from "../../core/text.ts";
import { DAY_MS, formatDay } from "../../core/time.ts";
import { examine } from "../../doctor/doctor.ts";
import { describeCall } from "../../history/conversation.ts";
import { readLog } from "../../history/log.ts";
import { countBenefit, countStats } from "../../history/stats.ts";
import { listFaults } from "../../log/faults.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import { findProject } from "../../projects/projects.ts";
import { SETTING_GROUPS, type SettingKey } from "../../settings/all.ts";
import { loadConfig, settingsPath } from "../../settings/load.ts";
import { nameVariable } from "../../settings/names.ts";
import { displayValue } from "../../settings/save.ts";
import { databasePath, selectRows } from "../../store/database.ts";
import { type EventRow, toEvent } from "../../store/turns.ts";
import { call, IN_PROJECT } from "./call.ts";

const ARRIVING_EVENTS = 6;
const LINE_CHARS = 240;
const LOG_ENTRIES = 10;
const OF_PROJECT = "(?1 IS NULL OR project_id = ?1)";

/** A stamp that changes whenever anything shown may have changed. It opens no file, so it is cheap to poll. */
export const pulse = call({}, () =>
  [databasePath(), `${databasePath()}-wal`, settingsPath(), dataPath("spool"), dataPath("faults")]
    .map((path) => statIfExists(path))
    // Reading the database leaves an empty WAL file, which must not count as a change.
    .map((stats) => (stats?.size || stats?.isDirectory() ? `${stats.size}@${stats.mtimeMs}` : ""))
    .join(),
);

/** The projects, most recently active first, and the one to start in. A label adds the location to a shared name. */
export const projects = call({}, (_, { db, here, projectId }) => {
  const own = findProject(db, here);
  const start = projectId ?? own?.id;
  const sql = `SELECT '@' || id AS address, name, coalesce(remote, root) AS location,
      name || iif(count(*) OVER (PARTITION BY name) > 1, ' (' || coalesce(remote, root, '@' || id) || ')', '') AS label
    FROM projects p WHERE merged_as IS NULL
    ORDER BY (SELECT max(time) FROM memories WHERE project_id = p.id) DESC, name COLLATE NOCASE`;
  return {
    list: selectRows<{ address: string; name: string; location: string | null; label: string }>(db, sql),
    start: start === undefined ? "all" : `@${start}`,
    /** The working folder's name, while nothing has been recorded there. */
    unrecorded: own ? null : here.name,
    faults: listFaults().length,
  };
});

/** The newest events that hooks have reported and no drain has turned into memories, one line for each. */
export const arriving = call(IN_PROJECT, (_, { db, scope: { filter } }) => {
  const sql = `SELECT e.*, s.host || ' in ' || p.name AS source
    FROM (SELECT * FROM turns WHERE pending > 0 AND error IS NULL AND NOT imported AND ${OF_PROJECT}
      ORDER BY started_at DESC LIMIT ?2) t
    CROSS JOIN whole_events e ON e.turn_id = t.id AND e.id > t.distilled_to
    JOIN sessions s ON s.id = t.session_id JOIN projects p ON p.id = t.project_id ORDER BY e.id DESC LIMIT ?2`;
  const events = selectRows<EventRow & { source: string }>(db, sql, filter.projectId, ARRIVING_EVENTS).map((row) => {
    const event = toEvent(row);
    const text = describeCall(event) || clip(oneLine(event.text), LINE_CHARS);
    return { time: event.time, source: row.source, text, type: event.call?.action ?? event.kind };
  });
  return { events, spooled: spooledFiles().length };
});

/** Without a project, this call does not open the database itself, so it also works when that is damaged. */
export const checks = call(IN_PROJECT, async ({ project }, context) => {
  const place = project ? context.scope.place : context.here;
  return { project: place.name, list: (await examine(place)).checks };
});

export const stats = call({ ...IN_PROJECT, days: v.picklist([30, 90, 365]) }, ({ days }, { db, scope }) => {
  const { projectId } = scope.filter;
  const { provider, dailyTokenBudget } = loadConfig().settings;
  const activity = `SELECT date(started_at / 1000, 'unixepoch', 'localtime') AS day, max(started_at) AS time,
    sum(events) AS events FROM turns WHERE turns.events > 0 AND ${OF_PROJECT} GROUP BY day ORDER BY day`;
  return {
    ...countStats(db, projectId),
    benefit: countBenefit(db, projectId, Date.now() - days * DAY_MS),
    log: readLog(db, { projectId, limit: LOG_ENTRIES }),
    spooled: spooledFiles().length,
    activity: selectRows<{ day: string; time: number; events: number }>(db, activity, projectId),
    /** The days to chart. They end today, so that a project with no recent activity shows a gap. */
    calendar: Array.from({ length: days }, (_, ago) => formatDay(new Date().setHours(12) - ago * DAY_MS)).reverse(),
    observer: { provider, budget: dailyTokenBudget, usedToday: chargedToday(db) },
  };
});

/** The fields of the settings form. */
export const settings = call({}, () => {
  const { settings: values, sources, problems } = loadConfig();
  const fields = Object.entries(SETTING_GROUPS).flatMap(([group, declared]) =>
    Object.entries(declared).map(([name, { form, help, choices, secret }]) => {
      const key = name as SettingKey;
      const saved: unknown = values[key];
      const value = Array.isArray(saved) && !secret ? saved.join("\n") : displayValue(key, saved);
      return { key, group, form, help, choices, secret, value, source: sources[key], variable: nameVariable(key) };
    }),
  );
  return { fields, problems };
});

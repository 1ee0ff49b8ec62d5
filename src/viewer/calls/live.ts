/** What the page needs to follow the store as it changes. */
import { statSync } from "node:fs";
import * as v from "valibot";
import { spooledFiles } from "../../capture/spool.ts";
import { dataPath } from "../../core/paths.ts";
import { clip, oneLine } from "../../core/text.ts";
import { describeCall } from "../../history/conversation.ts";
import { listFaults } from "../../log/faults.ts";
import { findProject, listProjects } from "../../projects/projects.ts";
import { settingsPath } from "../../settings/load.ts";
import { databasePath } from "../../store/database.ts";
import { latestMemoryTime, undistilledEvents } from "../queries.ts";
import { call, IN_PROJECT, NOTHING, scopeIn } from "./call.ts";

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
  return {
    list: listProjects(db)
      .map(({ id, name, remote, root }) => ({ id, name, where: remote ?? root, lastAt: latestMemoryTime(db, id) }))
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
  events: undistilledEvents(context.db, scopeIn(context, input).filter.projectId, LIVE_EVENTS).map((event) => {
    const { id, time, kind, call: tool, text, project, host } = event;
    const line = describeCall(event) || clip(oneLine(text), LINE_CHARS);
    return { id, time, project, host, line, type: tool?.action ?? kind };
  }),
}));

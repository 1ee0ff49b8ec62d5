/** What `mem import --project` does to history that was imported before under another project. */
import { quote } from "../core/frame.ts";
import { plural } from "../core/text.ts";
import { detectFormat, readDrafts } from "../hosts/transcripts/read.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { formatAddress, listProjects, type Project } from "../projects/projects.ts";
import { moveSessions } from "../projects/regroup.ts";
import { type Db, IN_LIST, selectRows, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import type { Destination } from "./destination.ts";

export const describeProject = (project: Project): string => quote(`${project.name} (${formatAddress(project)})`);

function findSessionIds(db: Db, path: string): number[] {
  const format = detectFormat(path);
  const hosts = new Map<string, string>();
  for (const { draft } of format ? readDrafts(path, format.parser(path)) : []) hosts.set(draft.session, draft.host);
  return [...hosts].flatMap(([session, host]) => findSession(db, host, session)?.id ?? []);
}

/**
 * Moves the sessions of transcripts that were imported before, and yields a sentence about all that moved or stayed.
 * Ready-made memories stay where they are, since the user may have put them there.
 */
export function* refile({ db, settings, project: into, storedIn }: Destination, paths: string[]): Generator<string> {
  if (!into) return;
  const sql = `SELECT session_id AS id, project_id AS projectId, max(NOT imported) AS hooked FROM turns
    WHERE session_id ${IN_LIST} GROUP BY 1, 2`;
  const sessionIds = paths.flatMap((path) => findSessionIds(db, path));
  const parts = selectRows<{ id: number; projectId: number; hooked: number }>(db, sql, sessionIds);
  for (const from of listProjects(db).filter(({ id }) => id !== into.id)) {
    const own = parts.filter(({ projectId }) => projectId === from.id);
    const excluded = whyExcluded(from, settings, { ignoreOptIn: true });
    const moved = own.filter(({ hooked }) => !hooked && !excluded).map(({ id }) => id);
    const [source, left] = [describeProject(from), own.length - moved.length];
    const reason = excluded ? "that project is excluded" : "hooks recorded the work there";
    const advice = quote(`To move all of it: mem projects merge ${formatAddress(from)} ${formatAddress(into)}`);
    if (moved.length > 0) {
      write(db, () => moveSessions(db, moved, from, into));
      yield `Moved ${plural(moved.length, "session")} from ${source} to ${quote(into.name)}.`;
    }
    if (left > 0) yield `Left ${plural(left, "session")} in ${source}, since ${reason}. ${advice}`;
    if (storedIn?.has(from.id)) yield `Some of it was stored before, in ${source}, and stays there. ${advice}`;
  }
}

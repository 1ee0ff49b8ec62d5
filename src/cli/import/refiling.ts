/** What `mem import --project` does about history that an earlier import filed under another project. */

import { quote } from "../../core/frame.ts";
import { plural } from "../../core/text.ts";
import { detectFormat, readDrafts } from "../../hosts/transcripts/read.ts";
import { refileSessions } from "../../import/refile.ts";
import { addressOf, type Project, projectById } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { print } from "../terminal.ts";

function listSessions(path: string): { host: string; session: string }[] {
  const format = detectFormat(path);
  const hosts = new Map<string, string>();
  for (const { draft } of format ? readDrafts(path, format.parser(path)) : []) hosts.set(draft.session, draft.host);
  return [...hosts].map(([session, host]) => ({ host, session }));
}

const label = (project: Project): string => quote(`${project.name} (${addressOf(project)})`);
const howToMerge = (from: Project, into: Project): string =>
  quote(`To move all of it: mem projects merge ${addressOf(from)} ${addressOf(into)}`);

/** Moves the sessions of these transcripts, and returns the lines that say so. */
export function refile(db: Db, settings: Settings, into: Project, paths: string[]): string[] {
  return refileSessions(db, settings, into, paths.flatMap(listSessions)).map(({ from, sessions, staysBecause }) =>
    staysBecause
      ? `Left ${plural(sessions, "session")} in ${label(from)}, since ${staysBecause}. ${howToMerge(from, into)}`
      : `Moved ${plural(sessions, "session")} from ${label(from)} to ${quote(into.name)}.`,
  );
}

/** Ready-made memories stay where they are, since the user may have put them there. */
export function reportElsewhere(db: Db, into: Project, projectIds: Set<number>): void {
  for (const from of [...projectIds].flatMap((id) => projectById(db, id) ?? []))
    print(`Some of it was stored before, in ${label(from)}, and stays there. ${howToMerge(from, into)}`);
}

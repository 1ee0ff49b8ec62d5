import type { Place } from "../core/place.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { awaitByName, dropIfEmptied, moveSessions, projectsOfSession } from "../projects/move-sessions.ts";
import { addressOf, ensureNameOnly, ensureProject, listProjects, type Project } from "../projects/projects.ts";
import { projectNamed } from "../projects/typed.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";

export interface Refiled {
  from: Project;
  sessions: number;
  /** Undefined when they were moved. */
  staysBecause?: string;
}

/** Files sessions that were imported before as if they had been imported with `--project`. */
export function refileSessions(
  db: Db,
  settings: Settings,
  into: Project,
  named: { host: string; session: string }[],
): Refiled[] {
  const ids = new Set(named.flatMap(({ host, session }) => findSession(db, host, session)?.id ?? []));
  const parts = [...ids].flatMap((id) => projectsOfSession(db, id).map((part) => ({ id, ...part })));
  const byProject = Map.groupBy(parts, ({ projectId }) => projectId);
  return listProjects(db).flatMap((from): Refiled[] => {
    const own = (from.id !== into.id && byProject.get(from.id)) || [];
    if (own.length === 0) return [];
    if (whyExcluded(from, settings, { ignoreOptIn: true }))
      return [{ from, sessions: own.length, staysBecause: "that project is excluded" }];
    const imported = own.filter(({ live }) => !live).map(({ id }) => id);
    const origin = from.name.toLowerCase() === into.name.toLowerCase() ? addressOf(from) : from.name;
    write(db, () => {
      moveSessions(db, imported, from.id, into.id, origin);
      dropIfEmptied(db, from.id);
    });
    return [
      { from, sessions: imported.length },
      { from, sessions: own.length - imported.length, staysBecause: "hooks recorded the work there" },
    ].filter(({ sessions }) => sessions > 0);
  });
}

/** The project that `mem import --project NAME` files under: the repository of that name, known now or first seen later. Call it in a write transaction. */
export function chosenProject(db: Db, name: string, here: Place): Project {
  if (here.kind === "repository" && here.name.toLowerCase() === name.toLowerCase()) return ensureProject(db, here);
  const project = projectNamed(db, name, here) ?? ensureNameOnly(db, name, "named");
  // An earlier import may have made it from a folder that is gone, and that joins no repository by its name alone.
  const isName = project.name.toLowerCase() === name.toLowerCase();
  return isName && (project.kind === "gone" || project.kind === "loose") ? awaitByName(db, project, name) : project;
}

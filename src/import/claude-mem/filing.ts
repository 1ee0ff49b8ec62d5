/** Which project each of claude-mem's sessions belongs to here. */

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { locate, type Place } from "../../core/place.ts";
import { safe } from "../../export/fields.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { journaledProject } from "../../projects/homes.ts";
import { ensureNameOnly, ensureProject, findProject, listProjects, type Project } from "../../projects/projects.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { isPresent } from "../attach.ts";
import type { Visit, Visits } from "./sessions.ts";

export interface Filing {
  project: Project;
  /** The name to split it off by, when the project is not just this history. */
  origin: string | null;
  /** The folders that its paths are made relative to. */
  roots: string[];
  /** Hooks or a transcript have recorded the session itself, prompts included. */
  journaled: boolean;
}

/** A session that shows no folder is taken to be in the one folder that the others of its name show. */
function placeOf(visit: Visit, visits: Visits): Place | undefined {
  const only = (name: string): string | undefined =>
    visits.foldersOf(name).length === 1 ? visits.foldersOf(name)[0] : undefined;
  const own = visit.folder ?? only(visit.project);
  const parent = visit.project.includes("/") ? visit.project.split("/")[0] : undefined;
  // A worktree that has been removed leaves its history to its parent.
  const folder = parent && !(own && existsSync(own)) ? only(parent) : own;
  return folder ? locate(folder) : undefined;
}

/** The names of folders that are excluded by their path or an off switch. History with no folder here may be theirs. */
function excludedNames(db: Db, settings: Settings): Set<string> {
  const projects = listProjects(db).filter((project) => whyExcluded(project, settings, { ignoreOptIn: true }));
  const paths = settings.excludedProjects.map((pattern) => basename(pattern.replace(/[\\/]\*\*$/, "")));
  return new Set([...projects.map(({ name }) => name), ...paths].map((name) => name.toLowerCase()));
}

/** Undefined for what is excluded. Call what it returns inside a write transaction. */
export function filer(
  db: Db,
  settings: Settings,
  visits: Visits,
  isOff: (host: string, session: string) => boolean,
  chosen?: Project,
): (visit: Visit) => Filing | undefined {
  const shunned = excludedNames(db, settings);
  const file = (visit: Visit, journaled?: Project): Filing | undefined => {
    const name = safe(visit.project.split("/")[0] || visit.project, 200);
    const place = placeOf(visit, visits);
    const known = chosen ?? journaled ?? (place && findProject(db, place));
    // Opting in names projects as they are on this machine.
    if (whyExcluded({ ...place, name, cwd: visit.folder }, settings, { ignoreOptIn: Boolean(known) })) return undefined;
    if (!journaled && (place?.kind ?? "gone") === "gone" && shunned.has(name.toLowerCase())) return undefined;
    if (known && whyExcluded(known, settings)) return undefined;
    const project = chosen ?? journaled ?? (place ? ensureProject(db, place) : ensureNameOnly(db, name, "loose"));
    const roots = [
      place?.kind === "repository" ? place.root : undefined,
      visit.folder,
      ...visits.foldersOf(visit.project),
    ].flatMap((root) => root ?? []);
    return { project, origin: chosen || isPresent(project) ? name : null, roots, journaled: journaled !== undefined };
  };
  const byFolder = new Map<string, Filing | undefined>();
  const byVisit = new Map<Visit, Filing | undefined>();
  return (visit) => {
    if (!byVisit.has(visit) && isOff(visit.host, visit.ref)) byVisit.set(visit, undefined);
    if (!byVisit.has(visit)) {
      const journaled = journaledProject(db, visit.host, visit.ref);
      const key = `${journaled?.id} ${visit.project}\0${visit.folder}`;
      if (!byFolder.has(key)) byFolder.set(key, file(visit, journaled));
      byVisit.set(visit, byFolder.get(key));
    }
    return byVisit.get(visit);
  };
}

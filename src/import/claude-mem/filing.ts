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
import type { ForeignSession, ForeignSessions } from "./sessions.ts";

export interface FilingOptions {
  db: Db;
  settings: Settings;
  /** From `--project`. */
  project?: Project;
  /** Whether `mem` was switched off in a session that claude-mem recorded all the same. */
  isOff(host: string, session: string): boolean;
}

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
function findPlace(session: ForeignSession, sessions: ForeignSessions): Place | undefined {
  const only = (name: string): string | undefined =>
    sessions.listFolders(name).length === 1 ? sessions.listFolders(name)[0] : undefined;
  const own = session.folder ?? only(session.project);
  const parent = session.project.includes("/") ? session.project.split("/")[0] : undefined;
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
export function createProjectChooser(
  { db, settings, isOff, project: chosen }: FilingOptions,
  sessions: ForeignSessions,
): (session: ForeignSession) => Filing | undefined {
  const excluded = excludedNames(db, settings);
  const file = (session: ForeignSession, journaled?: Project): Filing | undefined => {
    const name = safe(session.project.split("/")[0] || session.project, 200);
    const place = findPlace(session, sessions);
    const known = chosen ?? journaled ?? (place && findProject(db, place));
    // Opting in names projects as they are on this machine.
    if (whyExcluded({ ...place, name, cwd: session.folder }, settings, { ignoreOptIn: Boolean(known) }))
      return undefined;
    if (!journaled && (place?.kind ?? "gone") === "gone" && excluded.has(name.toLowerCase())) return undefined;
    if (known && whyExcluded(known, settings)) return undefined;
    const project = chosen ?? journaled ?? (place ? ensureProject(db, place) : ensureNameOnly(db, name, "loose"));
    const folders = [
      place?.kind === "repository" && place.root,
      session.folder,
      ...sessions.listFolders(session.project),
    ];
    const roots = folders.flatMap((folder) => folder || []);
    return { project, origin: chosen || isPresent(project) ? name : null, roots, journaled: journaled !== undefined };
  };
  const byFolder = new Map<string, Filing | undefined>();
  const bySession = new Map<ForeignSession, Filing | undefined>();
  const fileOnce = (session: ForeignSession): Filing | undefined => {
    if (isOff(session.host, session.ref)) return undefined;
    const journaled = journaledProject(db, session.host, session.ref);
    const key = `${journaled?.id} ${session.project}\0${session.folder}`;
    return byFolder.getOrInsertComputed(key, () => file(session, journaled));
  };
  return (session) => bySession.getOrInsertComputed(session, fileOnce);
}

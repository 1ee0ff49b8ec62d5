/** Finds the project that a user or an agent named: on the command line, in the viewer or in a tool call. */
import { basename, isAbsolute, resolve } from "node:path";
import { MemError } from "../core/errors.ts";
import { expandPath, statIfExists } from "../core/files.ts";
import { locate, type Place, realPath } from "../core/place.ts";
import { normaliseRemote } from "../core/remote.ts";
import { type Db, write } from "../store/database.ts";
import { ensureProject, findCheckout, findProject, formatAddress, listProjects, type Project } from "./projects.ts";

/** A name made of digits arrives as a number. */
export type ProjectFlags = { project?: string | number };

/** A checkout and the working folder in it, since mem may be switched off for that folder alone. */
export type WorkingPlace = Place & { cwd: string };

export interface Scope {
  /** Undefined when nothing has been recorded there. */
  project?: Project;
  /** The project's checkout, in which the code that memories cite is checked for changes. */
  place: Place;
}

export function workingPlace(cwd: string = process.cwd()): WorkingPlace {
  return { ...locate(cwd), cwd };
}

/** The projects that have this name, remote, folder or `@id`, or else whose remote or folder ends in it. */
export function findProjectsByName(projects: Project[], typed: string): Project[] {
  const wanted = [typed, normaliseRemote(typed)].map((text) => text.toLowerCase());
  const labelled = (labels: (project: Project) => (string | null)[]): Project[] =>
    projects.filter((project) => labels(project).some((label) => label && wanted.includes(label.toLowerCase())));
  const exact = labelled((project) => [project.name, project.remote, project.root, `@${project.id}`]);
  return exact.length > 0 ? exact : labelled((p) => [p.remote, p.root].map((path) => path && basename(path)));
}

/** If several match, prefers the project of `here`, then the only repository among them. Otherwise it throws. */
export function findProjectByName(db: Db, typed: string, here?: Place): Project | undefined {
  const matches = findProjectsByName(listProjects(db), typed);
  const own = here && findProject(db, here);
  const present = matches.filter((project) => project.kind === "repository");
  const chosen = matches.find((project) => project.id === own?.id) ?? (present.length === 1 ? present[0] : undefined);
  if (chosen || matches.length < 2) return chosen ?? matches[0];
  throw new MemError(`several projects are called "${typed}". Use one of: ${matches.map(formatAddress).join(", ")}`);
}

/** The folder that a path names, when it starts with `.`, `~` or a root. A bare word is always a name. */
export function resolveTypedFolder(typed: string, cwd: string | undefined): string | undefined {
  if (cwd && /^\.\.?($|[\\/])/.test(typed)) return resolve(cwd, typed);
  return isAbsolute(typed) || /^~($|[\\/])/.test(typed) ? expandPath(typed) : undefined;
}

/** Undefined when `typed` matches nothing. This never creates a project. */
export function resolveScope(db: Db, typed: string | undefined, here: WorkingPlace | undefined): Scope | undefined {
  const folder = typed && resolveTypedFolder(typed, here?.cwd);
  const named = folder && statIfExists(folder)?.isDirectory() && workingPlace(realPath(folder));
  const project = typed && !named ? findProjectByName(db, typed, here) : undefined;
  if (project) return { project, place: findCheckout(db, project, here) };
  const place = named || ((!typed || typed.toLowerCase() === here?.name.toLowerCase()) && here);
  return place ? { project: findProject(db, place), place } : undefined;
}

/** The scope of a command. */
export function requireScope(db: Db, { project }: ProjectFlags): Scope {
  const scope = project === "" ? undefined : resolveScope(db, project?.toString(), workingPlace());
  if (scope) return scope;
  const known = [...new Set(listProjects(db).map(({ name }) => name))].join(", ");
  const choices = known ? `The projects are: ${known}` : "Nothing has been recorded yet";
  throw new MemError(`there is no project "${project}". ${choices}`);
}

/** The project that a user named, which must exist. */
export function requireProject(db: Db, name: string): Project {
  const { project } = requireScope(db, { project: name });
  if (!project) throw new MemError(`nothing has been recorded in "${name}" yet`);
  return project;
}

/** The scope's project, which is made if nothing has been recorded there yet. */
export function ensureInScope(db: Db, { project, place }: Scope): Project {
  return project ?? write(db, () => ensureProject(db, place));
}

/** The project that a user means, on the command line or in the viewer. */
import { MemError } from "../core/errors.ts";
import { expandPath } from "../core/paths.ts";
import { locate, type Place } from "../core/place.ts";
import type { Db } from "../store/database.ts";
import { findProject, listProjects, type Project, projectNamed } from "./projects.ts";

export interface ProjectFlags {
  /** A name made of digits arrives as a number. */
  project?: string | number;
}

export interface Scope {
  /** Undefined when nothing has been recorded in the working folder's project. */
  project?: Project;
  /** The checkout to judge its memories against. */
  place: Place;
}

/** The working folder's checkout. It names the folder too, since that may be switched off while its repository is not. */
export function workingPlace(): Place & { cwd: string } {
  const cwd = process.cwd();
  return { ...locate(cwd), cwd };
}

export function scopeOf(db: Db, flags: ProjectFlags): Scope {
  const here = workingPlace();
  const own = findProject(db, here);
  if (flags.project === undefined) return { project: own, place: here };
  const name = String(flags.project);
  const isFolder = /^(?:\.\.?|~)(?:$|[\\/])/.test(name);
  const project = isFolder ? findProject(db, locate(expandPath(name))) : projectNamed(db, name, here);
  if (project && project.id !== own?.id) {
    const away: Place = { kind: "gone", root: "", main: "", name: project.name };
    return { project, place: project.root ? locate(project.root) : away };
  }
  if (project || name.toLowerCase() === here.name.toLowerCase()) return { project, place: here };
  const known = [...new Set(listProjects(db).map((other) => other.name))];
  throw new MemError(
    `there is no project "${name}". ${known.length > 0 ? `The projects are: ${known.join(", ")}` : "Nothing has been recorded yet"}`,
  );
}

/** The project that a user named, which must exist. */
export function requireProject(db: Db, name: string): Project {
  const { project } = scopeOf(db, { project: name });
  if (!project) throw new MemError(`nothing has been recorded in "${name}" yet`);
  return project;
}

/** Which project a call is about, and whether `mem` is on there. An argument can choose a project, never invent one. */
import { MemError } from "../core/errors.ts";
import { type Subject, whyExcluded } from "../privacy/exclusion.ts";
import { findCheckout, listProjects, type Project } from "../projects/projects.ts";
import { resolveScope, type Scope, type WorkingPlace, workingPlace } from "../projects/typed.ts";
import type { Settings } from "../settings/all.ts";
import { loadConfig } from "../settings/load.ts";
import type { Db } from "../store/database.ts";

export type { Scope };

const LISTED_PROJECTS = 20;

export interface Caller {
  settings: Settings;
  /** Undefined when the host has not said where it works. */
  here?: WorkingPlace;
}

export function requireOn(subject: Subject, settings: Settings, ignoreOptIn = false): void {
  const exclusion = whyExcluded(subject, settings, { ignoreOptIn });
  if (exclusion) throw new MemError(`mem is off in ${subject.name}: ${exclusion}`);
}

/** Read afresh for each call. Where `mem` is off, no other project can be reached either. */
export function readCaller(folder: string | undefined): Caller {
  const { settings, unsure, problems } = loadConfig();
  if (unsure) throw new MemError(`mem is off until its settings are mended: ${problems.join(" ")}`);
  if (settings.disabled) throw new MemError("mem is off: the disabled setting is on");
  if (folder === undefined) return { settings };
  const here = workingPlace(folder);
  // A plain folder may be no more than where the host starts its servers, which nobody would opt in.
  requireOn(here, settings, here.kind !== "repository");
  return { settings, here };
}

/** Why the memories of a project may not be shown, or undefined when they may. */
export function explainExclusion(db: Db, project: Project, { settings, here }: Caller): string | undefined {
  const place = findCheckout(db, project, here);
  return whyExcluded(place, settings) ?? whyExcluded({ name: project.name }, settings, { ignoreOptIn: true });
}

/** A sentence that lists what `project` may be, or "" when there is nothing to list. */
export function listProjectChoices(db: Db, caller: Caller, except?: Project): string {
  const open = listProjects(db).filter(
    (project) => project.id !== except?.id && !explainExclusion(db, project, caller),
  );
  const names = [...new Set(open.map(({ name }) => name))];
  const rest = names.length > LISTED_PROJECTS ? ` and ${names.length - LISTED_PROJECTS} more` : "";
  return names.length > 0 ? ` Projects with memories: ${names.slice(0, LISTED_PROJECTS).join(", ")}${rest}.` : "";
}

/** The host's project, or the one that `typed` names by its name, remote or folder. */
export function resolveCallScope(db: Db, caller: Caller, typed?: string): Scope {
  const scope = resolveScope(db, typed, caller.here);
  if (!scope) {
    const problem = typed ? `there is no project "${typed}"` : "the host has not said which folder it works in";
    throw new MemError(
      `${problem}. Set project to the full path of the project's folder.${listProjectChoices(db, caller)}`,
    );
  }
  const { project, place } = scope;
  requireOn(place, caller.settings);
  const refusal = project && explainExclusion(db, project, caller);
  if (refusal) throw new MemError(`mem is off in ${project.name}: ${refusal}`);
  return scope;
}

/** Which project a call is about, and whether `mem` is on there. An argument can choose a project, never invent one. */
import { MemError } from "../core/errors.ts";
import { type KnownProject, whyExcluded } from "../privacy/exclusion.ts";
import { findCheckout, listProjects, type Project } from "../projects/projects.ts";
import { resolveScope, type Scope, type WorkingPlace, workingPlace } from "../projects/typed.ts";
import type { Settings } from "../settings/all.ts";
import { loadConfig } from "../settings/load.ts";
import type { Db } from "../store/database.ts";

const LISTED_PROJECTS = 20;

/** `here` is undefined when the host has not said where it works. */
export type Caller = { settings: Settings; here?: WorkingPlace };
export type StoreCaller = Caller & { db: Db };

export function refuseExcluded(subject: KnownProject, settings: Settings, ignoreOptIn = false): void {
  const exclusion = whyExcluded(subject, settings, { ignoreOptIn });
  if (exclusion) throw new MemError(`mem is off in ${subject.name}: ${exclusion}`);
}

/** Reads the settings for each call. Throws if `mem` is off in the host's folder, whichever project the call names. */
export function readCaller(folder: string | undefined): Caller {
  const { settings, unsure, problems } = loadConfig();
  if (unsure) throw new MemError(`mem is off until its settings are mended: ${problems.join(" ")}`);
  if (settings.disabled) throw new MemError("mem is off: the disabled setting is on");
  const here = folder === undefined ? undefined : workingPlace(folder);
  // Opt-in does not apply to a plain folder, which may only be where the host starts its servers.
  if (here) refuseExcluded(here, settings, here.kind !== "repository");
  return { settings, here };
}

/** Why the memories of a project may not be shown, or undefined when they may. */
export function explainExclusion({ db, settings, here }: StoreCaller, project: Project): string | undefined {
  const place = findCheckout(db, project, here);
  return whyExcluded(place, settings) ?? whyExcluded({ name: project.name }, settings, { ignoreOptIn: true });
}

/** A sentence that lists the valid values of the `project` argument, or "" when there are none. */
export function listProjectChoices(caller: StoreCaller, except?: Project): string {
  const open = listProjects(caller.db).filter((each) => each.id !== except?.id && !explainExclusion(caller, each));
  const names = [...new Set(open.map(({ name }) => name))];
  const rest = names.length > LISTED_PROJECTS ? ` and ${names.length - LISTED_PROJECTS} more` : "";
  return names.length > 0 ? ` Projects with memories: ${names.slice(0, LISTED_PROJECTS).join(", ")}${rest}.` : "";
}

/** The host's project, or the one that `typed` names by its name, remote or folder. */
export function requireCallScope(caller: StoreCaller, typed?: string): Scope {
  const scope = resolveScope(caller.db, typed, caller.here);
  const problem = typed ? `there is no project "${typed}"` : "the host has not said which folder it works in";
  const remedy = "Set project to the full path of the project's folder";
  if (!scope) throw new MemError(`${problem}. ${remedy}.${listProjectChoices(caller)}`);
  refuseExcluded(scope.place, caller.settings);
  const refusal = scope.project && explainExclusion(caller, scope.project);
  if (refusal) throw new MemError(`mem is off in ${scope.project?.name}: ${refusal}`);
  return scope;
}

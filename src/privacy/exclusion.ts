import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expandPath } from "../core/paths.ts";
import { normaliseRemote, type Place, realPath } from "../core/place.ts";
import type { Settings } from "../settings/all.ts";

/** The one file in a working folder that `mem` obeys. Only its presence counts. */
const OFF_SWITCH = ".mem-off";

/** As much as is known of a project: imported history may have only a name. */
export type Subject = Pick<Place, "name"> & Partial<Pick<Place, "root" | "main" | "remote">> & { cwd?: string };

export function matchesGlob(pattern: string, value: string): boolean {
  const [wanted, given] = [pattern.toLowerCase(), value.toLowerCase()];
  return wanted === given || (/[*?[{]/.test(wanted) && new Bun.Glob(wanted).match(given));
}

function withParents(path: string | undefined): string[] {
  if (!path) return [];
  return dirname(path) === path ? [path] : [path, ...withParents(dirname(path))];
}

export function isListed(patterns: string[], subject: Subject): boolean {
  if (patterns.length === 0) return false;
  const folders = [subject.cwd, subject.root, subject.main]
    .flatMap(withParents)
    .map((dir) => dir.replaceAll("\\", "/"));
  const names = [subject.name, basename(subject.root ?? ""), subject.remote ?? "", basename(subject.remote ?? "")];
  return patterns.some((typed) => {
    const pattern = typed.replaceAll("\\", "/").replace(/(?<=.)\/(\*\*)?$/, "");
    if (/^(~|\$\{?HOME\b|\/|[a-z]:\/)/i.test(pattern)) {
      const absolute = realPath(expandPath(pattern)).replaceAll("\\", "/");
      return folders.some((dir) => matchesGlob(absolute, dir));
    }
    if (names.some((name) => name && matchesGlob(pattern, name))) return true;
    if (subject.remote && matchesGlob(normaliseRemote(pattern), subject.remote)) return true;
    return pattern.includes("/") && [...folders, subject.remote ?? ""].some((dir) => matchesGlob(`**/${pattern}`, dir));
  });
}

/** Why nothing of this project may be recorded or injected, or undefined when it may. */
export function exclusionOf(subject: Subject, settings: Settings): string | undefined {
  if (settings.disabled) return "the disabled setting is on";
  if (isListed(settings.excludedProjects, subject)) return "excludedProjects names it";
  if (settings.optIn && !isListed(settings.includedProjects, subject))
    return "optIn is on and includedProjects does not name it";
  const folders = new Set([...withParents(subject.cwd ?? subject.root), subject.main]);
  for (const dir of folders) if (dir && existsSync(join(dir, OFF_SWITCH))) return `${join(dir, OFF_SWITCH)} exists`;
  return undefined;
}

/** A project as the store or a record has it. */
interface Stored {
  name: string;
  root: string | null;
  remote: string | null;
}

export function subjectOf({ name, root, remote }: Stored): Subject {
  return { name, root: root ?? undefined, remote: remote ?? undefined };
}

export function isExcluded(project: Stored, settings: Settings): boolean {
  return exclusionOf(subjectOf(project), settings) !== undefined;
}

/** For judging what `includedProjects` could not have named, such as history from another machine. Exclusions still hold. */
export function withoutOptIn(settings: Settings): Settings {
  return { ...settings, optIn: false };
}

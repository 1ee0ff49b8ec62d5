import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { expandPath } from "../core/files.ts";
import { realPath } from "../core/place.ts";
import { normaliseRemote } from "../core/remote.ts";
import type { Settings } from "../settings/all.ts";

/** A file of this name switches `mem` off in its folder and all beneath. Its content is not read. */
const OFF_SWITCH = ".mem-off";

/** As much as is known of a project: imported history may have only a name. */
export interface KnownProject {
  name: string;
  root?: string | null;
  main?: string;
  remote?: string | null;
  cwd?: string;
}

export function matchesGlob(pattern: string, value: string): boolean {
  const [wanted, given] = [pattern.toLowerCase(), value.toLowerCase()];
  return wanted === given || (/[*?[{]/.test(wanted) && new Bun.Glob(wanted).match(given));
}

function listWithParents(path: string | null | undefined): string[] {
  if (!path) return [];
  return dirname(path) === path ? [path] : [path, ...listWithParents(dirname(path))];
}

/** Whether a pattern names the project: by its name, its remote, its path or a folder above it. */
export function isListed(patterns: string[], known: KnownProject): boolean {
  if (patterns.length === 0) return false;
  const paths = [known.cwd, known.root, known.main].flatMap(listWithParents);
  const folders = paths.map((dir) => dir.replaceAll("\\", "/"));
  const names = [known.name, basename(known.root ?? ""), known.remote ?? "", basename(known.remote ?? "")];
  return patterns.some((typed) => {
    const pattern = typed.replaceAll("\\", "/").replace(/(?<=.)\/(\*\*)?$/, "");
    if (/^(~|\$\{?HOME\b|\/|[a-z]:\/)/i.test(pattern)) {
      // Off Windows, a path with a drive comes from a transcript, and must not be read as relative.
      const foreign = pattern[1] === ":" && !isAbsolute(pattern);
      const absolute = foreign ? pattern : realPath(expandPath(pattern)).replaceAll("\\", "/");
      return folders.some((dir) => matchesGlob(absolute, dir));
    }
    if (names.some((name) => name && matchesGlob(pattern, name))) return true;
    if (known.remote && matchesGlob(normaliseRemote(pattern), known.remote)) return true;
    return pattern.includes("/") && [...folders, known.remote ?? ""].some((dir) => matchesGlob(`**/${pattern}`, dir));
  });
}

/**
 * Why nothing of a project may be recorded, injected or sent, or undefined when it may. It takes a place or a stored
 * project. `ignoreOptIn` is for what `includedProjects` could not have named, such as history from another machine.
 */
export function whyExcluded(known: KnownProject, settings: Settings, { ignoreOptIn = false } = {}): string | undefined {
  if (settings.disabled) return "the disabled setting is on";
  if (isListed(settings.excludedProjects, known)) return "excludedProjects names it";
  if (settings.optIn && !ignoreOptIn && !isListed(settings.includedProjects, known))
    return "optIn is on and includedProjects does not name it";
  const folders = new Set([...listWithParents(known.cwd ?? known.root), known.main]);
  for (const dir of folders) if (dir && existsSync(join(dir, OFF_SWITCH))) return `${join(dir, OFF_SWITCH)} exists`;
  return undefined;
}

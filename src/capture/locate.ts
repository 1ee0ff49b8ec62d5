import type { Stats } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { attempt } from "../core/errors.ts";
import { type Call, type Draft, withPaths } from "../core/event.ts";
import { expandPath, statIfExists } from "../core/files.ts";
import { locate, type Place, realPath } from "../core/place.ts";
import { normaliseRemote } from "../core/remote.ts";

const CACHED_FOLDERS = 5000;
const MAX_NAMED_PATHS = 100;
const SCANNED_CHARS = 4000;

export type Folder = Place & { cwd: string };

interface Located {
  /** The project that the event belongs to. */
  place: Place;
  /** Every folder that the event touched, with its project. If any is excluded, so is the event. */
  touched: Folder[];
  /** The draft, with absolute paths. */
  draft: Draft;
}

/** The folder that a command starts by entering, as in `cd api && make` or `git -C api status`. */
function findEnteredFolder(call: Call | undefined): string | undefined {
  const entered =
    call?.action === "run" &&
    /^[\s(]*(?:cd|git -C) +(?:"([^"$]+)"|'([^']+)'|([^\s;&|$"'-][^\s;&|$]*))/.exec(call.input.slice(0, SCANNED_CHARS));
  return entered ? (entered[1] ?? entered[2] ?? entered[3]) : undefined;
}

/** Ignores errors, because a word of a command may not be a valid path at all. */
const tryStat = (path: string): Stats | undefined => attempt(() => statIfExists(path));

/** `C:/work` for a path on a drive as Windows, Git Bash, Cygwin or WSL writes it, when the session runs on Windows. */
function toDrivePath(path: string, cwd: string): string | undefined {
  const parts = cwd[1] === ":" && /^(?:([a-z]):|(?:\/mnt|\/cygdrive)?\/([a-z]))[\\/](.*)/i.exec(path);
  return parts ? `${(parts[1] ?? parts[2])?.toUpperCase()}:/${parts[3]?.replace(/\\+/g, "/")}` : undefined;
}

/** The folders named in a command or a tool's arguments. Relative paths count only if `base` is `present` on disk. */
function findNamedFolders({ action, input, unkept }: Call, base: string, present: boolean): string[] {
  const text = action === "run" || action === "other" ? input.slice(0, SCANNED_CHARS) : "";
  const words = text.match(/[^\s"'`;&|<>()=,[\]]+/g);
  const quoted = text.includes("/") || text.includes("\\") ? text.match(/(?<=["'])(?:[~/.$]|\w:)[^"'\n]+/g) : [];
  const folders = new Set<string>();
  for (const word of [...new Set([unkept?.folder, ...(quoted ?? []), ...(words ?? [])])].slice(0, MAX_NAMED_PATHS)) {
    const onDrive = word && toDrivePath(word, base);
    if (onDrive) folders.add(tryStat(onDrive)?.isFile() ? dirname(onDrive) : onDrive);
    const rooted = word && /^(?:[~/]|\$\{?HOME)/.test(word);
    if (!word || onDrive || (!rooted && (!present || word.startsWith("-")))) continue;
    const path = rooted ? expandPath(word) : resolve(base, word);
    const stat = tryStat(path);
    if (stat?.isDirectory()) folders.add(path);
    else if (stat || (word.includes("/") && tryStat(dirname(path))?.isDirectory())) folders.add(dirname(path));
  }
  return [...folders];
}

/** Makes a function that finds an event's project. It caches folders, so that an import looks each up once. */
export function makeLocator(): (draft: Draft) => Located {
  const seen = new Map<string, Folder>();
  const at = (folder: string): Folder => {
    if (seen.size > CACHED_FOLDERS) seen.clear();
    return seen.getOrInsertComputed(folder, () => ({
      ...locate(folder),
      cwd: isAbsolute(folder) ? realPath(folder) : folder.replaceAll("\\", "/"),
    }));
  };

  return (draft) => {
    const own = at(draft.cwd);
    const absolute = (given: string): string => {
      const path = toDrivePath(given, own.cwd) ?? given;
      if (!isAbsolute(own.cwd)) return /^[a-z]:/i.test(path) ? path.replaceAll("\\", "/") : `${own.cwd}/${path}`;
      const full = path.startsWith("~") ? expandPath(path) : resolve(own.cwd, path);
      return resolve(at(dirname(full)).cwd, full.slice(dirname(full).length).replace(/^[\\/]/, ""));
    };
    const call = draft.call && withPaths(draft.call, absolute);
    const entered = findEnteredFolder(call);
    const others = [...(call?.files.map(dirname) ?? []), ...(entered ? [absolute(entered)] : [])].map(at);
    // Inside a repository, only an edit moves the event to another one. A read elsewhere is part of this work.
    const moves = own.kind !== "repository" || call?.action === "edit";
    const { cwd: _, ...place } = (moves && others.find((other) => other.kind === "repository")) || own;
    if (place.kind === "gone" && draft.remote) place.remote = normaliseRemote(draft.remote);
    if (place.root === own.root && draft.branch) place.branch = draft.branch === "HEAD" ? undefined : draft.branch;
    const base = entered ? absolute(entered) : own.cwd;
    const named = call ? findNamedFolders(call, base, own.kind !== "gone").map(at) : [];
    const touched = [{ ...own, remote: own.remote ?? place.remote }, ...others, ...named];
    return { place, touched, draft: { ...draft, call } };
  };
}

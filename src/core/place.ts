/** Which project a folder belongs to. Every hook needs this, so it reads git's own files and never runs git. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { homeDir, readText, statIfExists } from "./files.ts";
import { readRemote } from "./remote.ts";

export interface Place {
  /** `gone` is a folder that a transcript names and this machine does not have. */
  kind: "repository" | "folder" | "gone";
  /** The top of this checkout. Stored paths are relative to it. */
  root: string;
  /** The top of the main checkout, which differs from `root` in a linked worktree. */
  main: string;
  name: string;
  /** Such as `github.com/acme/shop`, whatever the protocol and credentials. */
  remote?: string;
  /** The git folder's inode and birth time, which identify the repository on this disk even after a rename. */
  inode?: string;
  branch?: string;
  /** The git folder that all worktrees share. */
  gitDir?: string;
}

function readRepository(root: string): Place | undefined {
  const dotGit = join(root, ".git");
  const stat = statIfExists(dotGit);
  if (!stat) return undefined;
  const own = stat.isFile() ? resolve(root, (readText(dotGit) ?? "").replace("gitdir:", "").trim()) : dotGit;
  const head = readText(join(own, "HEAD"));
  if (head === undefined) return undefined;
  const common = stat.isFile() ? readText(join(own, "commondir")) : undefined;
  const gitDir = common ? resolve(own, common.trim()) : own;
  // A submodule counts as part of its parent repository, which the caller finds by walking further up.
  if (!common && /[\\/]\.git[\\/](.+[\\/])?modules[\\/]/.test(own)) return undefined;
  const main = common ? gitDir.replace(/[\\/]\.(git|bare)$|\.git$/, "") : root;
  const { ino, birthtimeMs } = gitDir === dotGit ? stat : statSync(gitDir);
  return {
    kind: "repository",
    root,
    main,
    name: basename(main),
    remote: readRemote(gitDir, main),
    // Without a birth time, a reused inode number would join two unrelated repositories.
    inode: birthtimeMs > 0 ? `${ino}:${birthtimeMs}` : undefined,
    // With reftable storage, HEAD names the placeholder branch `.invalid`.
    branch: /^ref: refs\/heads\/(?!\.invalid)(\S+)/.exec(head)?.[1],
    gitDir,
  };
}

/** Whether a repository has history from before its folder was made, as a copy or a restored backup has. */
export function isCopiedRepo({ gitDir }: Place): boolean {
  const first = gitDir && /> (\d+) [+-]\d{4}/.exec(readText(join(gitDir, "logs/HEAD")) ?? "");
  return Boolean(first && Number(first[1]) * 1000 < statSync(gitDir).birthtimeMs - 1000);
}

/** No system has longer paths. A longer one is cut, because each of its folders would be looked up on the disk. */
export const MAX_PATH_CHARS = 4096;

function existingPart(path: string): string {
  let known = path.length > MAX_PATH_CHARS ? dirname(path.slice(0, MAX_PATH_CHARS)) : path;
  while (!existsSync(known) && dirname(known) !== known) known = dirname(known);
  return known;
}

/** Cursor on Windows writes `/c:/work` for `C:\work`. */
export const withoutUriSlash = (path: string): string => path.replace(/^\/(?=[a-z]:[\\/])/i, "");

/** The path with links resolved and in the disk's own letter case, as far as it exists. */
export function realPath(given: string): string {
  const path = withoutUriSlash(given);
  if (existsSync(path)) return realpathSync.native(path);
  const known = existingPart(path);
  return existsSync(known) ? join(realpathSync.native(known), relative(known, path)) : path;
}

export function locate(given: string): Place {
  const folder = withoutUriSlash(given);
  // A Windows path in a transcript is not absolute on other systems, and must not be resolved against our folder.
  const foreign = !isAbsolute(folder) && /^[a-z]:[\\/]|^\\\\/i.test(folder);
  const start = foreign ? folder.replaceAll("\\", "/") : realPath(resolve(folder));
  const home = realPath(homeDir());
  for (let dir = existingPart(start); !foreign; dir = dirname(dir)) {
    // Otherwise every folder under the home folder would count as part of a dotfiles repository there.
    const repository = dir === home && dir !== start ? undefined : readRepository(dir);
    if (repository) return repository;
    if (dirname(dir) === dir) break;
  }
  return { kind: existsSync(start) ? "folder" : "gone", root: start, main: start, name: basename(start) || start };
}

/** `path` from `root` with forward slashes ("" for the root itself), or undefined when it lies outside. */
export function pathIn(root: string, path: string): string | undefined {
  const inner = relative(root, path);
  return inner === ".." || inner.startsWith(`..${sep}`) || isAbsolute(inner) ? undefined : inner.replaceAll(sep, "/");
}

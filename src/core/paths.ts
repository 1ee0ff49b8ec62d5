import { join, resolve } from "node:path";

export function homeDir(): string {
  // Loading node:os costs a hook more than reading the variable that it would read.
  return (process.platform === "win32" ? process.env.USERPROFILE : process.env.HOME) || require("node:os").homedir();
}

/** An absolute path from one that a user typed, which may start with `~` or `$HOME`. */
export function expandPath(path: string): string {
  return resolve(path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=$|[\\/])/, homeDir));
}

/** The data folder, or a path inside it. An empty variable counts as unset, so that data never lands in a repository. */
export function dataPath(...parts: string[]): string {
  return join(expandPath(process.env.MEM_DATA_DIR || "~/.mem"), ...parts);
}

/** Where downloaded models and unpacked native files live. All of it can be deleted. */
export function cachePath(...parts: string[]): string {
  return join(expandPath(process.env.MEM_CACHE_DIR || dataPath("cache")), ...parts);
}

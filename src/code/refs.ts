/** A repository's branches, read from git's own files. */
import { join } from "node:path";
import { attempt } from "../core/errors.ts";
import { readText, statIfExists } from "../core/files.ts";

const REFLOG_CHARS = 20_000;
const REFLOG_LINE = /^\w+ (\w+) .*> (\d+) \S+\t(.*)/gm;
const COMMIT = /^[0-9a-f]{40,64}/;

/** `trunks` are the branches that work is merged into. `read` gives a file of git's folder, and caches it. */
export type Refs = { trunks: string[]; read: (name: string) => string };

export function readRefs(gitDir: string): Refs {
  const texts = new Map<string, string>();
  // A branch's name may come from a transcript or a teammate, and need not be a valid one.
  const readFile = (name: string): string | undefined => {
    const path = join(gitDir, name);
    return !name.includes("..") && statIfExists(path)?.isFile() ? readText(path) : undefined;
  };
  const read = (name: string): string => texts.getOrInsertComputed(name, () => attempt(() => readFile(name)) ?? "");
  const originHead = /^ref: refs\/remotes\/origin\/(\S+)/.exec(read("refs/remotes/origin/HEAD"))?.[1];
  return { trunks: [...new Set([originHead ?? "main", "main", "master"])], read };
}

/** The commit at the start of the last line with `marker` in it. */
function findCommitBefore(text: string, marker: string): string | undefined {
  const at = text.lastIndexOf(marker);
  return at < 0 ? undefined : COMMIT.exec(text.slice(text.lastIndexOf("\n", at) + 1, at))?.[0];
}

/** The commit of a full name such as `refs/heads/main`. */
export function findCommit({ read }: Refs, ref: string): string | undefined {
  return COMMIT.exec(read(ref))?.[0] ?? findCommitBefore(read("packed-refs"), ` ${ref}\n`);
}

export function readReflog({ read }: Refs, branch: string): { commit: string; time: number; message: string }[] {
  const lines = [...read(`logs/refs/heads/${branch}`).slice(-REFLOG_CHARS).matchAll(REFLOG_LINE)];
  return lines.map(([, commit = "", seconds, message = ""]) => ({ commit, time: Number(seconds) * 1000, message }));
}

/**
 * `tip` is the branch's local commit, else its commit at `origin`, else (`deleted`) the one at which the main checkout
 * last left it. An `empty` branch has no commit of its own, so being in another's history does not make it merged.
 */
export function readBranch(refs: Refs, name: string): { tip?: string; deleted: boolean; empty: boolean } {
  const live = findCommit(refs, `refs/heads/${name}`) ?? findCommit(refs, `refs/remotes/origin/${name}`);
  const tip = live ?? findCommitBefore(refs.read("logs/HEAD"), `\tcheckout: moving from ${name} to `);
  const [first, ...later] = readReflog(refs, name);
  const isNew = first?.message.startsWith("branch: Created from") && !first.message.endsWith(`/${name}`);
  return { tip, deleted: !live, empty: Boolean(isNew) && later.every(({ commit }) => commit === first?.commit) };
}

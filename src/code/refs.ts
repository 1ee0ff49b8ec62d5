/** Branches, read from git's own files. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../core/files.ts";

const USUAL_TRUNKS = ["main", "master"];
const REFLOG_CHARS = 20_000;
const REFLOG_LINE = /^\w+ (\w+) .*> (\d+) \S+\t(.*)/gm;

/** One line of a branch's reflog. */
type Move = { to: string; time: number; message: string };

export interface Refs {
  /** The branches that work is merged into. */
  trunks: string[];
  /** The commit of a full name such as `refs/heads/main`. */
  findCommit(ref: string): string | undefined;
  /** The commit of a local branch, or else of its counterpart at `origin`. */
  findTip(branch: string): string | undefined;
  readReflog(branch: string): Move[];
  /** Whether a branch has no commit of its own yet, so that being part of another's history means nothing. */
  isUnused(branch: string): boolean;
  /** The commit that the main checkout last left a branch at. It outlives the branch. */
  leftAt(branch: string): string | undefined;
}

export function readRefs(gitDir: string): Refs {
  const texts = new Map<string, string>();
  const read = (name: string): string =>
    texts.getOrInsertComputed(name, () => {
      // A branch's name may come from a transcript or a teammate, and need not be a valid one.
      const path = join(gitDir, name);
      try {
        return !name.includes("..") && statSync(path, { throwIfNoEntry: false })?.isFile()
          ? (readText(path) ?? "")
          : "";
      } catch {
        return "";
      }
    });
  const commitBefore = (text: string, at: number): string | undefined =>
    at < 0 ? undefined : /^[0-9a-f]{40,64}/.exec(text.slice(text.lastIndexOf("\n", at) + 1, at))?.[0];
  const findCommit = (ref: string): string | undefined =>
    /^[0-9a-f]{40,64}/.exec(read(ref))?.[0] ??
    commitBefore(read("packed-refs"), read("packed-refs").indexOf(` ${ref}\n`));

  const logs = new Map<string, Move[]>();
  const readReflog = (branch: string): Move[] =>
    logs.getOrInsertComputed(branch, () => {
      const lines = read(`logs/refs/heads/${branch}`).slice(-REFLOG_CHARS).matchAll(REFLOG_LINE);
      return [...lines].map(([, to = "", seconds, message = ""]) => ({ to, time: Number(seconds) * 1000, message }));
    });

  const named = /^ref: refs\/remotes\/origin\/(\S+)/.exec(read("refs/remotes/origin/HEAD"))?.[1];
  return {
    trunks: [...new Set([...(named ? [named] : []), ...USUAL_TRUNKS])],
    findCommit,
    findTip: (branch) => findCommit(`refs/heads/${branch}`) ?? findCommit(`refs/remotes/origin/${branch}`),
    readReflog,
    isUnused(branch) {
      const [first, ...later] = readReflog(branch);
      const created = first?.message.startsWith("branch: Created from") && !first.message.endsWith(`/${branch}`);
      return Boolean(created) && later.every(({ to }) => to === first?.to);
    },
    leftAt: (branch) =>
      commitBefore(read("logs/HEAD"), read("logs/HEAD").lastIndexOf(`\tcheckout: moving from ${branch} to `)),
  };
}

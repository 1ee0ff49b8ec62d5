/**
 * A remote's local clone. It is bare, and only a cache: deleting it costs a fetch. Each device adds files to its own
 * branch, so nothing is ever merged, and a repository's other branches are neither fetched nor touched.
 */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataPath, makePrivateDir } from "../core/files.ts";
import { groupBySize } from "../import/destination.ts";
import { GitError, type GitOptions, git } from "../projects/git.ts";
import type { Remote } from "../store/outbox.ts";

const BRANCHES = "refs/heads/mem/";
const OUTGOING = "refs/outgoing";
/** Larger files are skipped. Those that `mem` writes have about a megabyte. */
export const FILE_BYTES = 32 << 20;
/** Git's errors about a clone that a killed git or a power cut has damaged. */
const DAMAGE = /\.lock|corrupt|bad object|is empty|not a git repository|bad config|unable to read/i;
const OTHER_HASH = /hash algorithm|mismatched algorithms/i;
const ATTEMPTS = 4;

export type Clone = { remote: Remote; interactive: boolean };
/** A file from a branch. It has no content when it is over `MAX_FILE_BYTES`. */
type SyncFile = { path: string; content?: Buffer };

const cloneFolder = (remote: Remote): string => dataPath("sync", `${remote.id}.git`);

export function deleteClone(remote: Remote): void {
  rmSync(cloneFolder(remote), { recursive: true, force: true, maxRetries: 3 });
}

function run({ remote }: Clone, args: string[], options?: GitOptions): Promise<Buffer> {
  return git(cloneFolder(remote), ["--git-dir=.", ...args], options);
}

async function readLines(clone: Clone, args: string[], options?: GitOptions): Promise<string[]> {
  return (await run(clone, args, options)).toString().split("\n").filter(Boolean);
}

/**
 * Runs `work` with a clone in place, and retries if its push is rejected. The clone is made anew if it is damaged, or
 * if its hash algorithm differs from the remote's, which an empty remote reveals only on a push.
 */
export async function withClone(clone: Clone, work: () => Promise<void>): Promise<void> {
  const folder = cloneFolder(clone.remote);
  let format: string[] = [];
  for (let attempt = 1; ; attempt++) {
    try {
      if (!existsSync(join(folder, "objects"))) {
        makePrivateDir(folder);
        await run(clone, ["init", "--quiet", "--bare", "--template=", "--shared=0600", ...format]);
      }
      return await work();
    } catch (error) {
      if (attempt === ATTEMPTS || !(error instanceof GitError)) throw error;
      if (error.message.includes("rejected]")) continue;
      if (OTHER_HASH.test(error.message)) {
        const [own] = await readLines(clone, ["rev-parse", "--show-object-format"]);
        format = [`--object-format=${own === "sha1" ? "sha256" : "sha1"}`];
      } else if (!DAMAGE.test(error.message)) throw error;
      deleteClone(clone.remote);
    }
  }
}

/** Fetches, and returns the newest commit of each device's branch. */
export async function fetchTips(clone: Clone): Promise<Map<string, string>> {
  const flags = ["--progress", "--prune", "--no-tags", "--no-recurse-submodules"];
  await run(clone, ["fetch", ...flags, "--", clone.remote.url, `+${BRANCHES}*:${BRANCHES}*`], clone);
  const refs = await readLines(clone, ["for-each-ref", "--format=%(refname) %(objectname)", BRANCHES]);
  return new Map(refs.map((ref) => ref.slice(BRANCHES.length).split(" ") as [string, string]));
}

/** Whether `commit` is an ancestor of `tip`. It is not after the branch was purged. */
export async function isDescendant(clone: Clone, tip: string, commit: string): Promise<boolean> {
  return Boolean(await run(clone, ["merge-base", "--is-ancestor", commit, tip]).catch(() => false));
}

/** The files that `tip` has and `since` lacks, oldest first. They are read a few megabytes at a time. */
export async function* readFilesSince(clone: Clone, tip: string, since?: string): AsyncGenerator<SyncFile> {
  const list = since ? ["diff-tree", "-r", "--no-renames", "--diff-filter=AM", since, tip] : ["ls-tree", "-r", tip];
  const listed = (await readLines(clone, list)).flatMap((line) => {
    const [, blob, path] = /(\w{40,})(?: [AM])?\t(.+\.jsonl)$/.exec(line) ?? [];
    return blob && path ? { path, request: `${blob}\n` } : [];
  });
  const input = listed.map(({ request }) => request);
  const sizes = await readLines(clone, ["cat-file", "--batch-check=%(objectsize)"], { input });
  const files = listed.map((file, index) => ({ ...file, size: Number(sizes[index]) }));
  const readable = files.filter(({ size }) => size <= FILE_BYTES);
  for (const { path, size } of files) if (!(size <= FILE_BYTES)) yield { path };
  for (const group of groupBySize(readable, FILE_BYTES / 8, ({ size }) => size)) {
    let output = await run(clone, ["cat-file", "--batch"], { input: group.map(({ request }) => request) });
    for (const { path, size } of group) {
      // `cat-file --batch` prints a header line, the file's content, and an extra line break.
      const start = output.indexOf("\n") + 1;
      yield { path, content: output.subarray(start, start + size) };
      output = output.subarray(start + size + 1);
    }
  }
}

/** `tip` is where the branch must still be. `parent` is the commit to add to; without one, the branch starts afresh. */
type Push = { branch: string; tip?: string; parent?: string };

/** Pushes a commit with a new file for each text, and returns its id. It names no user, and runs no hook or signer. */
export async function pushFiles(clone: Clone, { branch, tip, parent }: Push, texts: Iterable<string>): Promise<string> {
  const now = new Date();
  const day = now.toISOString().slice(0, 10).replaceAll("-", "/");
  const stem = `${day}/${now.getTime()}-${crypto.randomUUID().slice(0, 4)}`;
  function* stream(): Generator<string> {
    yield `reset ${OUTGOING}\ncommit ${OUTGOING}\nmark :1\n`;
    yield `committer mem <mem@localhost> ${Math.floor(now.getTime() / 1000)} +0000\n`;
    yield `data 12\nAdd memories\n${parent ? `from ${parent}\n` : ""}`;
    let number = 0;
    for (const text of texts)
      yield `M 100644 inline ${stem}-${String(++number).padStart(5, "0")}.jsonl\ndata ${Buffer.byteLength(text)}\n${text}\n`;
    yield "\nget-mark :1\ndone\n";
  }
  const input = stream();
  const [commit] = await readLines(clone, ["fast-import", "--quiet", "--force", "--done", "--depth=0"], { input });
  // Pushing nothing would delete the branch.
  if (!commit) throw new GitError("git made no commit");
  const flags = ["--progress", "--no-signed", `--force-with-lease=${BRANCHES}${branch}:${tip ?? ""}`];
  await run(clone, ["push", ...flags, "--", clone.remote.url, `${commit}:${BRANCHES}${branch}`], clone);
  return commit;
}

/** Whether one commit's work has reached another. It runs git's plumbing, which starts no program of the repository's. */

const GIT_LIMIT_MS = 10_000;
const OUTPUT_BYTES = 32 << 20;
const SEARCHED_COMMITS = 500;
const MAX_PATHS = 200;
/** Review and conflicts change a few lines on the way. */
const LANDED_SHARE = 0.9;

/** Undefined when git is missing, fails or takes too long. */
function git(gitDir: string, args: string[], stdin = ""): string | undefined {
  if (!Bun.which("git")) return undefined;
  const { success, stdout } = Bun.spawnSync(
    ["git", `--git-dir=${gitDir}`, "--literal-pathspecs", "-c", "core.fsmonitor=false", ...args],
    {
      // A partial clone would otherwise fetch what it lacks.
      env: { PATH: process.env.PATH, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" },
      stdin: Buffer.from(stdin),
      stderr: "ignore",
      timeout: GIT_LIMIT_MS,
      maxBuffer: OUTPUT_BYTES,
    },
  );
  return success ? stdout.toString() : undefined;
}

/** The added and removed lines of patches, each with its file. A binary file counts as one line. */
function changesIn(patch: string): Set<string> {
  const changes = new Set<string>();
  for (const section of patch.split(/^diff --git /m).slice(1)) {
    const [file, ...lines] = section.split("\n");
    const body = lines.findIndex((line) => line.startsWith("@@"));
    if (body < 0) changes.add(`${file}`);
    for (const line of body < 0 ? [] : lines.slice(body)) {
      if (/^[-+].*\S/.test(line)) changes.add(`${file}${line.replace(/\s+/g, "")}`);
    }
  }
  return changes;
}

/** A squash or a rebase leaves no ancestry, so the lines that the branch changed are looked for. Undefined is unknown. */
export function isMerged(gitDir: string, tip: string, head: string): boolean | undefined {
  const base = git(gitDir, ["merge-base", tip, head])?.trim();
  if (!base) return undefined;
  if (base === tip || base === head) return base === tip;
  const diff = ["diff-tree", "-r", "--no-renames"];
  const paths = git(gitDir, [...diff, "--name-only", "-z", base, tip])
    ?.split("\0")
    .filter(Boolean)
    .slice(0, MAX_PATHS);
  if (!paths) return undefined;
  const commits = git(gitDir, ["rev-list", "--no-merges", `${base}..${head}`, "--", ...paths]);
  if (!commits || paths.length === 0) return commits === undefined ? undefined : false;
  const earliest = commits.split("\n").slice(-SEARCHED_COMMITS).join("\n");
  const own = git(gitDir, [...diff, "-U0", base, tip, "--", ...paths]);
  const theirs = git(gitDir, [...diff, "-U0", "--stdin", "--", ...paths], earliest);
  if (own === undefined || theirs === undefined) return undefined;
  const changes = changesIn(own);
  return changes.intersection(changesIn(theirs)).size >= changes.size * LANDED_SHARE;
}

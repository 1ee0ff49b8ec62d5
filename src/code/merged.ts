/** Whether one commit's work has reached another. */
import { readGit } from "./git.ts";

const SEARCHED_COMMITS = 500;
const MAX_PATHS = 200;
/** Review and conflicts change a few lines on the way. */
const LANDED_SHARE = 0.9;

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
export function isMerged(root: string, tip: string, head: string): boolean | undefined {
  const base = readGit(root, ["merge-base", tip, head])?.trim();
  if (!base) return undefined;
  if (base === tip || base === head) return base === tip;
  const diff = ["diff-tree", "-r", "--no-renames"];
  const paths = readGit(root, [...diff, "--name-only", "-z", base, tip])
    ?.split("\0")
    .filter(Boolean)
    .slice(0, MAX_PATHS);
  if (!paths) return undefined;
  const commits = readGit(root, ["rev-list", "--no-merges", `${base}..${head}`, "--", ...paths]);
  if (!commits || paths.length === 0) return commits === undefined ? undefined : false;
  const earliest = commits.split("\n").slice(-SEARCHED_COMMITS).join("\n");
  const own = readGit(root, [...diff, "-U0", base, tip, "--", ...paths]);
  const theirs = readGit(root, [...diff, "-U0", "--stdin", "--", ...paths], earliest);
  if (own === undefined || theirs === undefined) return undefined;
  const changes = changesIn(own);
  return changes.intersection(changesIn(theirs)).size >= changes.size * LANDED_SHARE;
}

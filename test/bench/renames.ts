/**
 * Replays each commit of the repository at `MEM_BENCH_REPO` in which git detects renames. An agent writes the files
 * under their old names first. After the commit, `why` must tell that turn, and the edit must not be called gone.
 */
import { join } from "node:path";
import { tryReadSource } from "../../src/code/source.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { markdownTable } from "./measure.ts";

export default async function () {
  const source = process.env.MEM_BENCH_REPO;
  if (!source) return "Skipped: set `MEM_BENCH_REPO` to the path of a git repository.";
  const box = sandbox();
  const cwd = join(box.home, "replay");
  box.git(box.home, "clone", "-q", "--shared", source, cwd);
  const git = (...args) => box.git(cwd, "-c", "core.quotePath=false", ...args);
  const commits = git("log", "--reverse", "-M", "--diff-filter=R", "--format=%H").split("\n");
  function replay(commit) {
    git("read-tree", "-u", "--reset", commit);
    git("commit", "-q", "--allow-empty", "-m", `Replay ${commit}`);
  }

  const trials = [];
  let unread = 0;
  for (const commit of commits) {
    const rows = git("diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", `${commit}^`, commit).split("\n");
    replay(`${commit}^`);
    const renames = rows.map((row) => row.split("\t")).filter(([, from]) => tryReadSource(cwd, from)?.text);
    unread += rows.length - renames.length;
    const agent = session(box, { cwd });
    await agent.prompt(`Write the files of commit ${commit}`);
    for (const [, from] of renames)
      await agent.tool("Write", { file_path: join(cwd, from), content: tryReadSource(cwd, from).text }, {});
    await box.ok(["drain"], { cwd });
    replay(commit);
    await box.ok(["drain"], { cwd });
    for (const [, from, to] of renames) {
      const [edit] = box.sql(
        "SELECT id FROM memories WHERE type = 'edit' AND files = ? ORDER BY id DESC",
        JSON.stringify([from]),
      );
      const freshness = edit && (await box.json(["show", edit.id], { cwd })).records[0].freshness;
      const story = await box.ok(["why", to, "--limit", "100"], { cwd });
      trials.push({ from, to, freshness, told: story.includes(`Write the files of commit ${commit}`) });
    }
  }
  const isFollowed = ({ freshness }) => freshness === "current" || freshness === "changed";
  const misses = trials.filter((trial) => !trial.told || !isFollowed(trial));
  return [
    `${commits.length} commits, ${trials.length} renames. ${unread} more were of empty, binary or credential files. Target: 95%.`,
    markdownTable(
      ["Followed by", "Renames"],
      [
        ["`why`", trials.filter(({ told }) => told).length],
        ["Freshness", trials.filter(isFollowed).length],
      ],
    ),
    ...misses.map(
      ({ from, to, freshness, told }) => `- ${from} to ${to}: ${freshness ?? "no claim"}${told ? "" : ", not told"}`,
    ),
  ].join("\n\n");
}

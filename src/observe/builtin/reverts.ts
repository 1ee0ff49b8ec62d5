/** Work that was taken back, as git commands and later edits show it, whatever anyone said. */
import { fieldsOf } from "../../core/facts.ts";
import type { Memory, Observation } from "../../core/memory.ts";
import { countDropped, findSteps } from "./commits.ts";
import type { Change, Past, Run, Scene } from "./scene.ts";
import { makeFact } from "./wording.ts";

const MAX_FINGERPRINTS = 16;
/** Shorter lines, such as a closing bracket, are everywhere. */
const DISTINCT_LINE_CHARS = 6;

/** Short digests of the lines that edits added or removed, by which a later edit is seen to undo them. */
export function fingerprint(changes: Change[], side: "added" | "removed"): string[] {
  const lines = changes.flatMap((change) =>
    change[side].filter((line) => line.length >= DISTINCT_LINE_CHARS).map((line) => `${change.file} ${line}`),
  );
  return [...new Set(lines)].map((line) => Bun.hash.crc32(line).toString(36));
}

/** What edits left behind, without the lines that they added and removed again. */
export function fingerprintResult(changes: Change[], side: "added" | "removed"): string[] {
  const other = new Set(fingerprint(changes, side === "added" ? "removed" : "added"));
  return fingerprint(changes, side)
    .filter((line) => !other.has(line))
    .slice(0, MAX_FINGERPRINTS);
}

/** Whether a run throws away the uncommitted changes of a file. */
export function discards(run: Run, file: string): boolean {
  const restores = [...findSteps(run, "git checkout"), ...findSteps(run, "git restore")].filter(
    ({ options }) => !options.some((option) => /^(?:-[bBpS]|--staged|--ours|--theirs)$/.test(option)),
  );
  const holds = (folder: string, path: string): boolean =>
    `${file}/`.startsWith(`${folder}/${path}/`.replace(/(?<=^|\/)\.?\//g, "")) || path.endsWith(`/${file}`);
  return (
    findSteps(run, "git reset").some(({ options }) => options.includes("--hard")) ||
    restores.some(({ folder, options }) => options.some((path) => holds(folder, path)))
  );
}

const commits = (run: Run): boolean => findSteps(run, "git commit").length > 0;

/** The changes that no later run threw away before they were committed. */
export function keepStanding(changes: Change[], runs: Run[]): Change[] {
  return changes.filter(({ at, file }) => {
    const next = runs.find((run) => run.at > at && (discards(run, file) || commits(run)));
    return !next || commits(next);
  });
}

/** The outcomes that git took back: uncommitted ones that it discarded, and those of a commit that it reverted. */
function findRevertedByGit({ runs }: Scene, outcomes: Memory[], past: Past): Memory[] {
  const made = past.facts("commit").filter(({ branch }) => branch === past.branch);
  const inCommit = (index: number): Memory[] =>
    outcomes.filter(({ time }) => time <= (made[index]?.time ?? 0) && time > (made[index + 1]?.time ?? 0));
  // Work of an earlier session may have been committed where no agent saw it.
  const uncommitted = outcomes.filter(
    ({ time, sessionId }, index) => time > (made[0]?.time ?? 0) && (sessionId === past.sessionId || index === 0),
  );
  const first = runs.findIndex(commits);
  return runs.slice(0, first < 0 ? undefined : first + 1).flatMap((run) => {
    const reverted = findSteps(run, "git revert").flatMap(({ options }) =>
      made.findIndex((commit, index) =>
        options.some((name) =>
          name === "HEAD"
            ? index === 0
            : name.length > 5 && name.startsWith(fieldsOf(commit, "commit").hash?.slice(0, 6) ?? "-"),
        ),
      ),
    );
    const reset = discards(run, "") && !commits(run) ? made.slice(0, countDropped(run)).keys() : [];
    const discarded = uncommitted.filter(
      ({ files }) => 2 * files.filter((file) => discards(run, file)).length > files.length - 1,
    );
    return [...discarded, ...[...reverted, ...reset].flatMap(inCommit)];
  });
}

export interface Reverts {
  /** The outcomes of earlier turns that no longer stand. */
  undone: Memory[];
  observations: Observation[];
}

export function findReverts(scene: Scene, past: Past, request: string): Reverts {
  const mayUndo =
    scene.changes.length > 0 ||
    scene.runs.some(({ steps }) => steps.some(({ name }) => /^git (?:checkout|res|revert)/.test(name)));
  const outcomes = mayUndo
    ? past.facts("outcome").filter(({ branch, files }) => branch === past.branch && files.length > 0)
    : [];
  if (outcomes.length === 0) return { undone: [], observations: [] };
  const [removed, added] = [
    new Set(fingerprint(scene.changes, "removed")),
    new Set(fingerprint(scene.changes, "added")),
  ];
  const isInverted = (outcome: Memory): boolean => {
    const { added: wrote = [], removed: replaced = [] } = fieldsOf(outcome, "outcome");
    // Lines that are only reworded are work going on. A revert brings back the old ones, or writes none.
    const restores = replaced.length > 0 ? replaced.every((line) => added.has(line)) : added.size === 0;
    return wrote.length > 0 && restores && wrote.every((line) => removed.has(line) && !added.has(line));
  };
  const undone = [...new Set([...findRevertedByGit(scene, outcomes, past), ...outcomes.filter(isInverted)])];
  // Only right after the work is the prompt known to be the reason for undoing it.
  const observations = undone
    .filter((outcome) => outcome === outcomes[0] && scene.prompt)
    .flatMap((outcome) => {
      const decision = past
        .facts("decision")
        .find(({ turnId, files }) => turnId === outcome.turnId && files.length > 0);
      const { result, request: asked } = fieldsOf(outcome, "outcome");
      const tried =
        (decision && fieldsOf(decision, "decision").choice) ||
        (outcome.title.length > 30 && result ? outcome.title : asked);
      const evidence = [scene.prompt?.id ?? 0];
      return tried
        ? makeFact(
            "dead-end",
            { tried, reason: request },
            { evidence, files: outcome.files, weight: 0.66, subject: `dead-end:${outcome.gid}`, provenance: "agent" },
          )
        : [];
    });
  return { undone, observations };
}

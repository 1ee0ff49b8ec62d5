/** Finds work that was undone, from git commands and later edits, and not from what anyone said about it. */
import { BRIEFED_WEIGHT } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { countDropped, deletes, discards } from "./git.ts";
import { type Change, type Fact, findSteps, hasCommitted, type Ledger, type Run, type Scene } from "./scene.ts";

export const REVERTED = "reverted";

const MAX_HASHES = 24;
/** Shorter lines, such as a closing bracket, are everywhere. */
const DISTINCT_LINE_CHARS = 6;
const TRIED_CHARS = { least: 12, most: 160 };
const LEADING_WORDS = 6;
const RECENT_TURNS = 3;
const UNDO_COMMAND = /\b(?:checkout|res[et]|revert|stash|show\b.*>|rm\b)/;
const UNDO_REQUEST = /\b(?:undo|revert|restore|back|scrap)\b/i;

type DiffSide = "added" | "removed";
type Outcome = Fact<"outcome">;

function hashSide(changes: Change[], side: DiffSide): Set<string> {
  const lines = changes.flatMap((change) => change[side].filter(({ length }) => length >= DISTINCT_LINE_CHARS));
  return new Set(lines.map((line) => Bun.hash.crc32(line).toString(36)));
}

/** Hashes of some lines that the edits added or removed overall, by which a later undo is recognised. */
export function hashLines(changes: Change[], side: DiffSide): string[] {
  const opposite = hashSide(changes, side === "added" ? "removed" : "added");
  return [...hashSide(changes, side).difference(opposite)].slice(0, MAX_HASHES);
}

/** `hashes` are lines that were written in `files` earlier. Returns the share of them that the changes took out. */
export function measureRemoved(hashes: string[] = [], files: string[], changes: Change[]): number {
  const own = changes.filter(({ file }) => files.includes(file));
  if (hashes.length === 0 || own.length === 0) return 0;
  const [removed, added] = [hashSide(own, "removed"), hashSide(own, "added")];
  const isReplaced = files.every((file) => own.some((change) => change.file === file && change.whole));
  return hashes.filter((line) => (isReplaced || removed.has(line)) && !added.has(line)).length / hashes.length;
}

/** The decision, firm enough to be briefed, that was stated for the edits of an outcome's turn. */
const findDecision = (ledger: Ledger, outcome: Outcome): Fact<"decision"> | undefined =>
  ledger
    .facts("decision")
    .find(({ turnId, files, weight }) => turnId === outcome.turnId && files[0] && weight >= BRIEFED_WEIGHT);

/** Whether a run takes an outcome back: by reverting or dropping its commit, or by discarding it if it has none. */
function isRevertedBy(run: Run, outcome: Outcome, isLatest: boolean, ledger: Ledger): boolean {
  const commits = ledger.factsOnBranch("commit");
  const index = commits.findLastIndex(({ time }) => time >= outcome.time);
  if (index >= 0) {
    const named = findSteps(run, "git revert").flatMap(({ options }) => options.map((name) => name.slice(0, 7)));
    if (named.includes(commits[index]?.fields.hash?.slice(0, 7) ?? "")) return true;
    if (named.includes("HEAD")) return index === 0;
    return findSteps(run, "git reset").some(({ options }) => options.includes("--hard")) && index < countDropped(run);
  }
  const { files, sessionId } = outcome;
  // Deleting its files counts only if a decision was stated for them, since most such files were scratch files.
  if (isLatest && files.every((file) => deletes(run, file)) && findDecision(ledger, outcome)) return true;
  // With no recorded commit, work counts as uncommitted if it is the branch's latest outcome (`isLatest`) or this
  // session's own. Another session's older work may have been committed where no agent saw it.
  const isUncommitted = isLatest || sessionId === ledger.sessionId;
  return isUncommitted && files.filter((file) => discards(run, file)).length >= files.length / 2;
}

/** Whether edits remove all of an outcome's lines and restore the old ones, or add none. A rewrite is no revert. */
function isInverted({ fields: { added, removed = [] }, files }: Outcome, changes: Change[]): boolean {
  if (measureRemoved(added, files, changes) < 1) return false;
  const written = hashSide(changes, "added");
  return removed.length > 0 ? removed.every((line) => written.has(line)) : written.size === 0;
}

/** Whether an edit does nothing but put back some of the lines that an outcome replaced. */
function restoresPart(edit: Change, { fields, files }: Outcome): boolean {
  const isWithin = (side: DiffSide, all?: string[]): boolean =>
    hashSide([edit], side).size > 0 && hashSide([edit], side).isSubsetOf(new Set(all));
  return files.includes(edit.file) && isWithin("removed", fields.added) && isWithin("added", fields.removed);
}

/** Quotes what an edit removed. A long text starts a few words before its first difference from the new text. */
function quoteRemoved({ removed, added }: Change): string {
  const [was, now] = [removed.join(" ").split(" "), added.join(" ").split(" ")];
  const start = was.findIndex((word, index) => word !== now[index]) - LEADING_WORDS;
  return clip(start > 0 ? `…${was.slice(start).join(" ")}` : was.join(" "), TRIED_CHARS.most);
}

/** `reason` is the user's request. It explains only an undo of recent work, so older work makes no dead end. */
export function recordReverts({ runs, changes, prompt }: Scene, ledger: Ledger, reason: string): void {
  const committedAt = runs.find(hasCommitted)?.at ?? Infinity;
  const undoing = runs.filter(({ at, call }) => at < committedAt && UNDO_COMMAND.test(call.input));
  if (changes.length + undoing.length === 0) return;
  const outcomes = ledger.factsOnBranch("outcome").filter(({ files }) => files.length > 0);
  const undone = outcomes.filter(
    (each, index) => isInverted(each, changes) || undoing.some((run) => isRevertedBy(run, each, index === 0, ledger)),
  );
  ledger.end(undone, REVERTED);
  const written = hashSide(changes, "added");
  const retried = ledger.facts("dead-end").filter(({ fields }) => fields.added?.some((line) => written.has(line)));
  ledger.end(retried, "it was taken up again");

  const addDeadEnd = (tried: string, hashes: string[] | undefined, files: string[], isClear: boolean): void => {
    // A fragment of code or of a report is briefed only if the user ordered the undo. Otherwise a file read shows it.
    const weight = isClear || UNDO_REQUEST.test(reason) ? 0.66 : 0.28;
    if (prompt) ledger.add("dead-end", { tried, reason, added: hashes?.slice(0, 1) }, [prompt], { files, weight });
  };
  const oldest = undone[0] === outcomes[0] ? undone.at(-1) : undefined;
  if (oldest) {
    const choice = findDecision(ledger, oldest)?.fields.choice;
    addDeadEnd(choice || oldest.title, oldest.fields.added, oldest.files, !!choice || !oldest.title.endsWith("…"));
  } else {
    const recent = outcomes.slice(0, RECENT_TURNS).filter(({ sessionId }) => sessionId === ledger.sessionId);
    const edit = changes.find((each) => recent.some((outcome) => restoresPart(each, outcome)));
    if (edit && edit.removed.join().length >= TRIED_CHARS.least)
      addDeadEnd(quoteRemoved(edit), hashLines([edit], "removed"), [edit.file], false);
  }
}

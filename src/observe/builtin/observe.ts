/** The built-in observer. It states what a turn's events prove, and is otherwise silent. It uses no model. */
import { readFields } from "../../core/facts.ts";
import type { Memory, Observation } from "../../core/memory.ts";
import { findCommands, findFailingChecks } from "./commands.ts";
import { findCommits, findPullRequests, readCommits } from "./commits.ts";
import { findFixes } from "./fixes.ts";
import { digestLines, dropDiscarded, findReverts, REVERTED } from "./reverts.ts";
import { type Change, changedFiles, type Past, type Scene } from "./scene.ts";
import { findAnswers, findNotes, findStatements } from "./statements.ts";
import { ONLY_CONSENT, readRequest, summariseTurn, type TurnSummary } from "./summary.ts";
import { findTodos } from "./todos.ts";
import { findValues } from "./values.ts";
import { makeFact } from "./wording.ts";

export interface Observed {
  observations: Observation[];
  /** The stored facts that no longer hold, each with the reason. */
  ended: Map<Memory, string>;
  summary: TurnSummary;
}

/** The record of a turn's edits. It is for search and history, since `git log` tells a new session as much. */
function describeOutcome({ reply }: Scene, changes: Change[], request: string, result: string): Observation {
  const fields = { request, result, added: digestLines(changes, "added"), removed: digestLines(changes, "removed") };
  const rest = { files: changedFiles(changes), weight: 0.25, provenance: "agent" as const };
  return makeFact("outcome", fields, reply ? [...changes, reply] : changes, rest);
}

export function observe(scene: Scene, past: Past): Observed {
  const request = readRequest(scene);
  const changes = dropDiscarded(scene.changes, scene.runs);
  const messages = scene.runs.flatMap(readCommits).map((commit) => readFields(commit, "commit").message ?? "");
  const isFormatted = scene.runs.some(({ passed }) => passed.some(({ kind }) => kind === "format"));
  const achieved = scene.finished && (changes.length > 0 || isFormatted) ? [request, ...messages] : [];
  // A bare "yes" agrees to what the user said before it.
  const meant = (ONLY_CONSENT.test(request) && readRequest(past.previous)) || request;
  const findings = [
    ...findCommits(scene, past),
    ...findPullRequests(scene, past),
    ...findCommands(scene, past),
    ...findFailingChecks(scene, past),
    ...findFixes(scene, past.previous),
    ...findValues(scene, past),
    ...findTodos(scene, past, achieved),
    ...findStatements(scene, changes, past),
    ...findAnswers(scene),
    ...findNotes(scene),
    ...findReverts(scene, past, past.previous.changes.length === 0 ? meant : request),
  ];
  // Within a turn, too, the last fact of a subject stands, and what is stated again has not ended.
  const stated = new Map(findings.flatMap((fact) => ("role" in fact ? [[fact.subject ?? "", fact]] : [])));
  const endings = findings.flatMap((each) =>
    "ended" in each ? each.ended.map((fact) => [fact, each.reason] as const) : [],
  );
  const ended = new Map(endings.filter(([{ subject }]) => !subject || !stated.has(subject)));
  const reverted = [...ended].flatMap(([{ files }, reason]) => (reason === REVERTED ? files : []));
  const summary = summariseTurn(scene, request, past.branch, changes, reverted);
  const result = scene.finished ? summary.completed : "";
  const outcome =
    changes.length > 0 ? [describeOutcome(scene, changes, meant || readRequest(past.previous), result)] : [];
  return { observations: [...stated.values(), ...outcome], ended, summary };
}

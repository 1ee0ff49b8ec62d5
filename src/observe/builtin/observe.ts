/** The built-in observer. It states what a turn's events prove, and is otherwise silent. It uses no model. */
import { fieldsOf } from "../../core/facts.ts";
import type { Findings, Memory, Observation } from "../../core/memory.ts";
import { findCommands, findFailingChecks } from "./commands.ts";
import { findCommits, findPullRequests } from "./commits.ts";
import { findFixes } from "./fixes.ts";
import { findReverts, fingerprintResult, keepStanding } from "./reverts.ts";
import { type Change, changedFiles, type Past, type Scene } from "./scene.ts";
import { findAnswers, findNotes, findStatements } from "./statements.ts";
import { readReport, readRequest, summariseTurn, type TurnSummary } from "./summary.ts";
import { findTodos } from "./todos.ts";
import { findValues } from "./values.ts";
import { makeFact } from "./wording.ts";

export interface Observed extends Findings {
  /** The outcomes of earlier turns whose work this one took back. */
  undone: Memory[];
  summary: TurnSummary;
}

/** The record of a turn's edits. It is for search and history, since `git log` tells a new session as much. */
function describeOutcome(scene: Scene, changes: Change[], request: string): Observation[] {
  const lines = { added: fingerprintResult(changes, "added"), removed: fingerprintResult(changes, "removed") };
  const evidence = [...changes.map(({ id }) => id), ...(scene.reply ? [scene.reply.id] : [])];
  const particulars = { evidence, files: changedFiles(changes), weight: 0.25, provenance: "agent" as const };
  return changes.length > 0 ? [makeFact("outcome", { request, result: readReport(scene), ...lines }, particulars)] : [];
}

export function observe(scene: Scene, past: Past): Observed {
  const request = readRequest(scene);
  const changes = keepStanding(scene.changes, scene.runs);
  const { undone, observations: deadEnds } = findReverts(scene, past, request);
  const commits = findCommits(scene, past);
  const messages = commits.observations.map((commit) => fieldsOf(commit, "commit").message ?? "");
  const achieved =
    scene.finished && changes.length > 0 ? [`${request} ${scene.closing[0]?.text ?? ""}`, ...messages] : [];
  const findings = [
    commits,
    findPullRequests(scene, past),
    findCommands(scene, past),
    findFailingChecks(scene, past),
    findValues(scene, past),
    findTodos(scene, past, achieved),
    findStatements(scene, changes, past),
  ];
  const all = [
    ...findings.flatMap(({ observations }) => observations),
    ...findFixes(scene, past.previous),
    ...findAnswers(scene),
    ...findNotes(scene),
    ...deadEnds,
    ...describeOutcome(scene, changes, request || readRequest(past.previous)),
  ];
  return {
    // Within a turn, too, the last fact of a subject stands.
    observations: [...new Map(all.map((fact) => [fact.subject ?? fact.role, fact])).values()],
    ended: findings.flatMap(({ ended }) => ended),
    undone,
    summary: summariseTurn(
      scene,
      past.branch,
      changes,
      undone.flatMap(({ files }) => files),
    ),
  };
}

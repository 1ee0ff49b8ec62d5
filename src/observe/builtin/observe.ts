/** The built-in observer. It records only what a turn's events prove, and uses no model. */
import type { Memory, Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { recordCommands, recordFailingChecks } from "./commands.ts";
import { recordFixes } from "./fixes.ts";
import { dropDiscarded, recordCommits, recordPullRequests } from "./git.ts";
import { hashLines, REVERTED, recordReverts } from "./reverts.ts";
import { type Ledger, listChangedFiles, type Past, type Scene } from "./scene.ts";
import { recordAnswers, recordCauses, recordChoices, recordHostMemories } from "./statements.ts";
import { listCheckoutChanges, ONLY_CONSENT, readRequest, summariseTurn, type TurnSummary } from "./summary.ts";
import { recordTodos } from "./todos.ts";
import { recordValues } from "./values.ts";
import { listFiles, WORDINGS } from "./wording.ts";

const TITLE_CHARS = 420;
const DEFAULTS = { type: "discovery", facts: [], narrative: "", concepts: [], files: [], provenance: "tool" as const };

interface Observed {
  observations: Observation[];
  /** The stored facts that no longer hold, each with the reason. */
  ended: Map<Memory, string>;
  summary: TurnSummary;
}

export function observe(scene: Scene, past: Past): Observed {
  const bySubject = new Map<string | undefined, Observation>();
  const ended = new Map<Memory, string>();
  const ledger: Ledger = {
    ...past,
    facts: past.facts as Ledger["facts"],
    factsOnBranch: (role) => ledger.facts(role).filter(({ branch }) => branch === past.branch),
    add(role, fields, evidence, details) {
      const fact = { ...DEFAULTS, ...WORDINGS[role](fields, listFiles(details.files ?? [])), ...details, role };
      const [title, ids] = [clip(oneLine(fact.title), TITLE_CHARS), [...new Set(evidence.map(({ id }) => id))]];
      bySubject.set(fact.subject, { ...fact, title, fields: { ...fields, proved: true }, evidence: ids });
    },
    end(facts, reason) {
      for (const fact of facts) ended.set(fact, reason);
    },
  };
  const kept = dropDiscarded(scene.changes, scene.runs);
  const request = readRequest(scene);
  // A bare "yes" says nothing, so the request of the turn before is used instead.
  const meant = (ONLY_CONSENT.test(request) && readRequest(past.previous())) || request;
  const finders = [recordCommits, recordPullRequests, recordCommands, recordFailingChecks, recordFixes, recordValues];
  for (const record of finders) record(scene, ledger);
  recordTodos(scene, ledger, kept, request);
  for (const record of [recordChoices, recordCauses, recordAnswers, recordHostMemories]) record(scene, ledger, kept);
  recordReverts(scene, ledger, meant !== request && past.previous().changes.length === 0 ? meant : request);
  // A fact that the turn states again has not ended.
  for (const fact of ended.keys()) if (fact.subject && bySubject.has(fact.subject)) ended.delete(fact);

  const reverted = [...ended].flatMap(([{ files }, reason]) => (reason === REVERTED ? files : []));
  const acts = listCheckoutChanges(scene, kept, reverted);
  const summary = { ...summariseTurn(scene, request, reverted), branch: past.branch, acts };
  if (kept.length > 0) {
    const [added, removed] = [hashLines(kept, "added"), hashLines(kept, "removed")];
    const result = scene.finished ? summary.completed : "";
    const fields = { request: meant || readRequest(past.previous()), result, added, removed };
    // The weight is too low for a briefing, since `git log` tells a new session the same.
    const details = { weight: 0.25, files: listChangedFiles(kept) };
    ledger.add("outcome", fields, scene.reply ? [...kept, scene.reply] : kept, details);
  }
  return { observations: [...bySubject.values()], ended, summary };
}

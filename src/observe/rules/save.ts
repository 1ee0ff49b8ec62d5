/** Storing a rule, a repeat of one, or its lifting. Call these inside a write transaction. */
import { type Fields, readFields, type Scope } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { clip, hashParts } from "../../core/text.ts";
import { queueNotice } from "../../recall/rule-notice.ts";
import { ruleKey } from "../../recall/rule-words.ts";
import { everyRule } from "../../recall/rules.ts";
import { hasActs } from "../../store/acts.ts";
import { causalTime } from "../../store/clock.ts";
import type { Db } from "../../store/database.ts";
import { addEvidence, saveMemory } from "../../store/save.ts";
import { dropMemory } from "../../store/supersede.ts";
import type { Prompt } from "./prompts.ts";

export const RULE_CHARS = 300;
const RULE_WEIGHT = 0.95;

export interface NewRule {
  projectId: number;
  /** A sentence that stands alone. */
  text: string;
  /** The user's words, and the prompts that hold them. */
  quote?: string;
  said: Prompt[];
  proposed: boolean;
  scope: Scope;
  observer: string;
  weight?: number;
  turnId?: number;
  searchWords?: string[];
}

export function setRuleFields(db: Db, rule: Memory, changes: Partial<Fields["rule"]>): void {
  const fields = JSON.stringify({ ...readFields(rule, "rule"), ...changes });
  db.query("UPDATE memories SET fields = ?1 WHERE id = ?2 AND fields != ?1").run(fields, rule.id);
}

/** Notes that the user said a rule again, which also settles a lifting that came before. */
export function addSayings(db: Db, rule: Memory, said: Prompt[]): void {
  const { saidIn = rule.session ? [rule.session] : [], liftedBy } = readFields(rule, "rule");
  const last = Math.max(rule.time, ...said.map(({ time }) => causalTime(db, time)));
  setRuleFields(db, rule, {
    saidIn: [...new Set([...saidIn, ...said.map(({ session }) => session)])],
    liftedBy: liftedBy && liftedBy.time >= last ? liftedBy : undefined,
  });
  db.query("UPDATE memories SET time = ?1 WHERE id = ?2 AND time < ?1").run(last, rule.id);
  const events = said.map(({ eventId }) => eventId);
  addEvidence(db, rule.id, events);
}

/** Deletes those of the rules that are proposals on which the user has not acted. */
export function dropProposals(db: Db, rules: Memory[]): void {
  for (const { id, status } of rules) if (status === "proposed" && !hasActs(db, id)) dropMemory(db, id);
}

/** The rule's id, or undefined when the user has retired or forgotten it since they said it. */
export function saveRule(db: Db, rule: NewRule): number | undefined {
  const { projectId, said, quote, proposed } = rule;
  const last = said.at(-1);
  const time = last?.time ?? Date.now();
  const key = ruleKey(rule.text);
  const same = everyRule(db, projectId).filter((known) => {
    const own = readFields(known, "rule").quote;
    const sameWords = own && quote && ruleKey(own) === ruleKey(quote) && known.observer !== rule.observer;
    const repeats = sameWords || ruleKey(known.title) === key;
    return repeats && known.author === null && (known.scope === "user" || rule.scope === "project");
  });
  const known = same.find(({ status }) => status === "current") ?? (proposed ? same[0] : undefined);
  if (known?.supersededAt === null) addSayings(db, known, said);
  if (known) return known.supersededAt === null ? known.id : undefined;
  if (same.some(({ supersededAt }) => supersededAt !== null && supersededAt >= causalTime(db, time))) return undefined;
  const id = saveMemory(db, {
    gid: hashParts(said[0]?.key ?? crypto.randomUUID(), proposed ? "proposal" : "rule", rule.scope, key),
    kind: "observation",
    role: "rule",
    type: "decision",
    title: clip(rule.text, RULE_CHARS),
    text: rule.text.length > RULE_CHARS ? rule.text : "",
    fields: {
      quote: quote && clip(quote, RULE_CHARS),
      saidIn: [...new Set(said.map(({ session }) => session))],
      searchWords: rule.searchWords,
    },
    concepts: ["pattern"],
    projectId,
    sessionId: last?.sessionId,
    turnId: rule.turnId,
    time,
    evidence: said.map(({ eventId }) => eventId),
    provenance: proposed && !quote ? "agent" : "user",
    proposed,
    scope: rule.scope,
    observer: rule.observer,
    weight: rule.weight ?? RULE_WEIGHT,
  });
  if (id && rule.observer !== "manual") queueNotice(db, projectId, id, time);
  if (id) dropProposals(db, same);
  return id;
}

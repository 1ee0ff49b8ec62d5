/** Saves rules, and records when the user repeats or lifts (takes back) one. Call these inside a write transaction. */

import { type Fields, type Memory, readFields } from "../../core/memory.ts";
import { isUnspaced, splitWords } from "../../core/terms.ts";
import { clip, hashParts } from "../../core/text.ts";
import { keyWords, measureOverlap, ruleKey } from "../../recall/key-words.ts";
import { loadRules, queueNotice } from "../../recall/rules.ts";
import { hasActs } from "../../store/acts.ts";
import { causalTime } from "../../store/clock.ts";
import { type Db, run, selectColumn } from "../../store/database.ts";
import { addEvidence, saveMemory } from "../../store/save.ts";
import { sessionById } from "../../store/sessions.ts";
import { dropMemory, supersede } from "../../store/supersede.ts";
import type { StoredEvent, TurnRow } from "../../store/turns.ts";
import { FOR_ALL_PROJECTS, findRules, hasForm, shareToLift, wordAsRule } from "./forms.ts";
import { listPrompts, type Prompt, readSentences, readTyped } from "./prompts.ts";

const RULE_CHARS = 300;
const RULE_WEIGHT = 0.95;
const NOT_LATIN = /[^\0-\u036f\u2000-\u206f]/;

interface NewRule extends Pick<Memory, "projectId" | "observer">, Partial<Pick<Memory, "weight" | "turnId" | "scope">> {
  /** A sentence that stands alone. */
  text: string;
  /** The user's words, and the prompts that hold them. */
  quote?: string;
  said?: Prompt[];
  proposed?: boolean;
  searchWords?: string[];
  /** The end of the log that a model read, and its session. They date and place a proposal that no prompt confirms. */
  until?: number;
  sessionId?: number;
}

function setRuleFields(db: Db, rule: Memory, changes: Partial<Fields["rule"]>): void {
  run(db, "UPDATE memories SET fields = ?1 WHERE id = ?2 AND fields != ?1", { ...rule.fields, ...changes }, rule.id);
}

/** Records that the user said a rule again, which cancels any earlier sign that they had lifted it. */
function addRepeats(db: Db, rule: Memory, said: Prompt[]): void {
  const { saidIn = rule.session ? [rule.session] : [], liftedBy } = readFields(rule, "rule");
  const last = Math.max(rule.time, ...said.map(({ time }) => causalTime(db, time)));
  setRuleFields(db, rule, {
    saidIn: [...new Set([...saidIn, ...said.map(({ session }) => session)])],
    liftedBy: liftedBy && liftedBy.time >= last ? liftedBy : undefined,
  });
  run(db, "UPDATE memories SET time = ?1 WHERE id = ?2 AND time < ?1", last, rule.id);
  const events = said.map(({ id }) => id);
  addEvidence(db, rule.id, events);
}

/** Deletes those of the rules that are proposals on which the user has not acted. */
export function dropProposals(db: Db, rules: Memory[]): void {
  for (const { id, status } of rules) if (status === "proposed" && !hasActs(db, id)) dropMemory(db, id);
}

/** The rule's id, or undefined when the user has retired or forgotten it since they said it. */
export function saveRule(db: Db, rule: NewRule): number | undefined {
  const { projectId, text, quote, observer, until, said = [], proposed = false, scope = "project" } = rule;
  const { time = until ?? Date.now(), sessionId = rule.sessionId } = said.at(-1) ?? {};
  const key = ruleKey(text);
  const same = loadRules(db, projectId, true).filter((known) => {
    const own = readFields(known, "rule").quote;
    // Two observers may word one quotation differently, while one observer may find two rules in it.
    const sameWords = own && quote && ruleKey(own) === ruleKey(quote) && known.observer !== observer;
    const repeats = sameWords || ruleKey(known.title) === key;
    return repeats && known.author === null && (known.scope === "user" || scope === "project");
  });
  const known = same.find(({ status }) => status === "current") ?? (proposed ? same[0] : undefined);
  if (known?.supersededAt === null) addRepeats(db, known, said);
  if (known) return known.supersededAt === null ? known.id : undefined;
  if (same.some(({ supersededAt }) => supersededAt !== null && supersededAt >= causalTime(db, time))) return undefined;
  const saidIn = [...new Set(said.map(({ session }) => session))];
  const id = saveMemory(db, {
    gid: hashParts(said[0]?.key ?? String(until ?? crypto.randomUUID()), proposed ? "proposal" : "rule", scope, key),
    kind: "observation",
    role: "rule",
    type: "decision",
    title: clip(text, RULE_CHARS),
    text: text.length > RULE_CHARS ? text : "",
    fields: { quote: quote && clip(quote, RULE_CHARS), saidIn, searchWords: rule.searchWords },
    concepts: ["pattern"],
    projectId,
    sessionId,
    turnId: rule.turnId,
    time,
    evidence: said.map(({ id }) => id),
    provenance: proposed && !quote ? "agent" : "user",
    proposed,
    scope,
    observer,
    weight: rule.weight ?? RULE_WEIGHT,
  });
  if (id && observer !== "manual") queueNotice(db, projectId, id, time);
  if (id) dropProposals(db, same);
  return id;
}

/** Marks the rules that a sentence seems to take back, and says whether there were any. */
function markLifted(db: Db, projectId: number, quote: string, time: number): boolean {
  const least = shareToLift(quote);
  if (!least) return false;
  const lifted = loadRules(db, projectId).filter((rule) => {
    const shared = Math.max(measureOverlap(quote, rule.title), measureOverlap(rule.title, quote));
    const isLater = (readFields(rule, "rule").liftedBy?.time ?? rule.time) < time;
    return rule.status === "current" && isLater && shared >= least && ruleKey(rule.title) !== ruleKey(quote);
  });
  for (const rule of lifted) setRuleFields(db, rule, { liftedBy: { quote, time } });
  return lifted.length > 0;
}

/** Retires the rules that were said only in this turn, once it is rolled back or found not to be the user's. */
function retireRulesOfTurn(db: Db, turn: TurnRow): void {
  const sql = `SELECT m.id FROM events e CROSS JOIN evidence v ON v.event_id = e.id CROSS JOIN memories m ON m.id = v.memory_id
    WHERE e.turn_id = ?1 AND (e.call IS NULL OR e.call ->> 'action' = 'ask') AND m.role = 'rule' AND m.superseded_at IS NULL
    AND NOT EXISTS (SELECT 1 FROM evidence JOIN events said ON said.id = event_id WHERE memory_id = m.id AND said.turn_id != ?1)`;
  const reason = turn.rolledBack ? "the user rolled the turn back" : "the user did not say it";
  for (const id of new Set(selectColumn(db, sql, turn.id))) supersede(db, id, null, turn.lastAt, reason);
}

/** Saves the rules in what the user typed since the turn was last distilled, and marks those that they seem to lift. */
export function recordRules(db: Db, turn: TurnRow, events: StoredEvent[]): void {
  const session = sessionById(db, turn.sessionId);
  const typed = session?.attended && !turn.rolledBack ? events.filter(readTyped) : [];
  if (typed.length === 0 && turn.distilledTo > 0) retireRulesOfTurn(db, turn);
  for (const event of typed.filter(({ id }) => id > turn.distilledTo)) {
    const prompt = { ...event, text: readTyped(event), sessionId: turn.sessionId, session: session?.ref ?? "" };
    const origin = { projectId: turn.projectId, turnId: turn.id, observer: "rules", said: [prompt] };
    const sentences = readSentences(prompt.text);
    const rules = findRules(sentences).map(({ text }) => text);
    for (const { text: quote } of sentences) {
      if (quote.length > RULE_CHARS || !/\p{L}/u.test(quote)) continue;
      if (markLifted(db, turn.projectId, quote, causalTime(db, event.time)) || !rules.includes(quote)) continue;
      const scope = hasForm(quote, FOR_ALL_PROJECTS) ? "user" : "project";
      saveRule(db, { ...origin, text: wordAsRule(quote), quote, scope });
    }
  }
}

const toLetters = (text: string): string => splitWords(text).join("").toLowerCase();

/** The prompts that hold these words, whatever their case, spacing and punctuation. One common word proves nothing. */
function findQuote(db: Db, projectId: number, quote: string, until?: number): Prompt[] {
  if (keyWords(quote).length === 0 || (splitWords(quote).length < 2 && !isUnspaced(quote))) return [];
  const wanted = toLetters(quote);
  return listPrompts(db, projectId, until).filter(({ text }) => toLetters(text).includes(wanted));
}

/** Whether a quotation is about a rule's subject. One in another script shares no word with it, so it is trusted. */
function quoteSupportsRule(quote: string, rule: string): boolean {
  return measureOverlap(rule, quote) > 0 || NOT_LATIN.test(quote) !== NOT_LATIN.test(rule);
}

/** A rule that an agent or a model reports is only a proposal, unless a prompt up to `until` confirms its quotation. */
export function reportRule(db: Db, { quote = "", ...rule }: NewRule): number | undefined {
  const said = findQuote(db, rule.projectId, quote, rule.until);
  const isForAll = said.length > 0 && hasForm(quote, FOR_ALL_PROJECTS);
  const isConfirmed = said.length > 0 && quoteSupportsRule(quote, [rule.text, ...(rule.searchWords ?? [])].join(" "));
  const proposed = rule.proposed || !isConfirmed || (rule.scope === "user" && !isForAll);
  const scope = isForAll ? "user" : rule.scope;
  return saveRule(db, { ...rule, quote: said.length > 0 ? quote : undefined, said, scope, proposed });
}

/** Counts a quotation as a repeat of a known rule, if the user's prompts really hold it. */
export function reportRepeat(db: Db, rule: Memory, quote: string, until?: number): void {
  addRepeats(db, rule, findQuote(db, rule.projectId, quote, until));
}

/**
 * Retires a rule that the user took back in the quoted words, and returns whether it did. If no prompt holds them, or
 * the user pinned, edited or added the rule by hand, it stays in force and is marked for them to decide.
 */
export function reportLifting(db: Db, rule: Memory, quote = "", seen?: { projectId: number; until: number }): boolean {
  const { projectId = rule.projectId, until = Date.now() } = seen ?? {};
  const about = quoteSupportsRule(quote, `${rule.title} ${readFields(rule, "rule").quote ?? ""}`);
  const times = about ? findQuote(db, projectId, quote, until).map(({ time }) => causalTime(db, time)) : [];
  const time = times.findLast((said) => said > rule.time);
  if (time && supersede(db, rule.id, null, time, `the user said "${quote}"`)) return true;
  if (time || !readFields(rule, "rule").liftedBy)
    setRuleFields(db, rule, { liftedBy: { quote: time ? quote : "", time: time ?? until } });
  return false;
}

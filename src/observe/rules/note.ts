/** The rules that a turn's prompt states in so many words, and those that it seems to take back. */
import { readFields } from "../../core/facts.ts";
import { ruleKey, sharedWords } from "../../recall/rule-words.ts";
import { everyRule } from "../../recall/rules.ts";
import { causalTime } from "../../store/clock.ts";
import { type Db, selectColumn } from "../../store/database.ts";
import { sessionById } from "../../store/sessions.ts";
import { supersede } from "../../store/supersede.ts";
import type { StoredEvent, TurnRow } from "../../store/turns.ts";
import { FOR_ALL_PROJECTS, findRules, hasForm, ruleWording, shareToLift } from "./forms.ts";
import { typedWords } from "./prompts.ts";
import { RULE_CHARS, saveRule, setRuleFields } from "./save.ts";
import { typedSentences } from "./sentences.ts";

/** Marks the rules that a sentence seems to take back, and says whether there were any. */
function markLifted(db: Db, projectId: number, quote: string, time: number): boolean {
  const least = shareToLift(quote);
  if (!least) return false;
  const lifted = everyRule(db, projectId).filter((rule) => {
    const shared = Math.max(sharedWords(quote, rule.title), sharedWords(rule.title, quote));
    const isLater = (readFields(rule, "rule").liftedBy?.time ?? rule.time) < time;
    return rule.status === "current" && isLater && shared >= least && ruleKey(rule.title) !== ruleKey(quote);
  });
  for (const rule of lifted) setRuleFields(db, rule, { liftedBy: { quote, time } });
  return lifted.length > 0;
}

/** Retires the rules that were said only in this turn, once it is rolled back or found not to be the user's. */
function withdraw(db: Db, turn: TurnRow): void {
  const sql = "SELECT DISTINCT turn_id FROM evidence CROSS JOIN events ON events.id = event_id WHERE memory_id = ?";
  const reason = turn.rolledBack ? "the user rolled the turn back" : "the user did not say it";
  for (const { id } of everyRule(db, turn.projectId))
    if (Bun.deepEquals(selectColumn(db, sql, id), [turn.id])) supersede(db, id, null, turn.lastAt, reason);
}

/** Call it inside a write transaction. Only events that the turn has not been distilled with are read. */
export function noteRules(db: Db, turn: TurnRow, events: StoredEvent[]): void {
  const session = sessionById(db, turn.sessionId);
  const typed = session?.attended && !turn.rolledBack ? events.filter(typedWords) : [];
  if (typed.length === 0 && turn.distilledTo > 0) withdraw(db, turn);
  for (const event of typed.filter(({ id }) => id > turn.distilledTo)) {
    const prompt = { ...event, text: typedWords(event), sessionId: turn.sessionId, session: session?.ref ?? "" };
    const origin = { projectId: turn.projectId, turnId: turn.id, observer: "rules", said: [prompt] };
    const sentences = typedSentences(prompt.text);
    const rules = findRules(sentences).map(({ text }) => text);
    for (const { text: quote } of sentences) {
      if (quote.length > RULE_CHARS || !/\p{L}/u.test(quote)) continue;
      if (markLifted(db, turn.projectId, quote, causalTime(db, event.time)) || !rules.includes(quote)) continue;
      const scope = hasForm(quote, FOR_ALL_PROJECTS) ? "user" : "project";
      saveRule(db, { ...origin, text: ruleWording(quote), quote, scope });
    }
  }
}

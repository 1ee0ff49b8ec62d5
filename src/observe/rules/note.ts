/** The rules that a turn's prompt states in so many words, and those that it seems to take back. */
import { fieldsOf } from "../../core/facts.ts";
import { keyWords, sharedWords } from "../../recall/rule-words.ts";
import { everyRule } from "../../recall/rules.ts";
import type { Db } from "../../store/database.ts";
import { sessionById } from "../../store/sessions.ts";
import { supersede } from "../../store/supersede.ts";
import type { StoredEvent, TurnRow } from "../../store/turns.ts";
import { isForAllProjects, isRule, mayLift, ruleWording, standsAlone } from "./forms.ts";
import { RULE_CHARS, saveRule, setRuleFields } from "./save.ts";
import { typedSentences } from "./sentences.ts";

export const RULE_FINDER = "rules";
/** How much of a rule, or of the sentence that may lift it, the two must share. */
const LIFTED_SHARE = 0.5;

function markLifted(db: Db, projectId: number, quote: string, time: number): void {
  for (const rule of everyRule(db, projectId, "m.status = 'current'")) {
    const shared = Math.max(sharedWords(quote, rule.title), sharedWords(rule.title, quote));
    const known = fieldsOf(rule, "rule").liftedBy?.time ?? rule.time;
    if (known < time && shared >= LIFTED_SHARE) setRuleFields(db, rule, { liftedBy: { quote, time } });
  }
}

/** A rule that another session said too stays. */
function withdraw(db: Db, turn: TurnRow): void {
  for (const rule of everyRule(db, turn.projectId, "m.superseded_at IS NULL AND NOT m.pinned")) {
    if (rule.turnId === turn.id && (fieldsOf(rule, "rule").saidIn?.length ?? 1) <= 1)
      supersede(db, rule.id, null, turn.lastAt, "the user rolled the turn back");
  }
}

/** Call it inside a write transaction. Only events that the turn has not been distilled with are read. */
export function noteRules(db: Db, turn: TurnRow, events: StoredEvent[]): void {
  if (turn.rolledBack) withdraw(db, turn);
  const prompts = events.filter(({ id, kind, agent }) => id > turn.distilledTo && kind === "prompt" && !agent);
  const session = prompts.length > 0 ? sessionById(db, turn.sessionId) : undefined;
  if (!session?.attended || turn.rolledBack) return;
  for (const { id, key, text, time } of prompts) {
    const said = [{ eventId: id, key, text, time, sessionId: session.id, session: session.ref }];
    for (const { text: quote, listed } of typedSentences(text)) {
      if (quote.length > RULE_CHARS || keyWords(quote).length === 0) continue;
      if (isRule(quote) || (listed && standsAlone(quote))) {
        const scope = isForAllProjects(quote) ? "user" : "project";
        const where = { projectId: turn.projectId, turnId: turn.id, observer: RULE_FINDER };
        saveRule(db, { ...where, text: ruleWording(quote), quote, said, scope, proposed: false });
      } else if (mayLift(quote)) markLifted(db, turn.projectId, quote, time);
    }
  }
}

/** Rules that an agent or a model reports. They are the user's only if the journal has the user saying the quoted words. */
import { readFields } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { isUnspaced, splitWords } from "../../core/terms.ts";
import { keyWords, sharedWords } from "../../recall/rule-words.ts";
import { causalTime } from "../../store/clock.ts";
import type { Db } from "../../store/database.ts";
import { supersede } from "../../store/supersede.ts";
import { isForAllProjects } from "./forms.ts";
import { type Prompt, recentPrompts } from "./prompts.ts";
import { addSayings, type NewRule, saveRule, setRuleFields } from "./save.ts";

/** How far back a quotation is looked for. */
const QUOTED_TURNS = 400;

const plain = (text: string): string => splitWords(text).join("").toLowerCase();

/** The prompts that hold these words, whatever their case, spacing and punctuation. One common word proves nothing. */
function findQuote(db: Db, projectId: number, quote = "", until = Date.now()): Prompt[] {
  if (keyWords(quote).length === 0 || (splitWords(quote).length < 2 && !isUnspaced(quote))) return [];
  const wanted = plain(quote);
  return recentPrompts(db, projectId, QUOTED_TURNS, until).filter(({ text }) => plain(text).includes(wanted));
}

/** A real quotation must not carry a rule about something else. A translation from another script shares no word. */
function supports(quote: string, text: string): boolean {
  return (
    sharedWords(text, quote) > 0 || /[^\0-\u036f\u2000-\u206f]/.test(quote) !== /[^\0-\u036f\u2000-\u206f]/.test(text)
  );
}

/** `proposed` says that the reporter is unsure. Unless the quotation says so too, a rule for all projects is only a proposal. */
interface ReportedRule
  extends Omit<NewRule, "said" | "scope" | "proposed">,
    Partial<Pick<NewRule, "scope" | "proposed">> {
  /** The end of what the reporter saw, when that is not now. */
  until?: number;
}

/** Saves the rule, or a proposal when the quotation is not confirmed. Undefined when the user has dropped it before. */
export function reportRule(db: Db, { until, quote = "", ...rule }: ReportedRule): number | undefined {
  const said = findQuote(db, rule.projectId, quote, until);
  const everywhere = said.length > 0 && isForAllProjects(quote);
  const scope = everywhere ? "user" : (rule.scope ?? "project");
  const wording = [rule.text, ...(rule.searchWords ?? [])].join(" ");
  const proposed = rule.proposed || said.length === 0 || !supports(quote, wording) || (scope === "user" && !everywhere);
  return saveRule(db, { ...rule, quote: said.length > 0 ? quote : undefined, said, scope, proposed });
}

/** Counts other words of the user's as a repeat of a known rule. False when the journal does not confirm them. */
export function reportRepeat(db: Db, rule: Memory, quote: string, until?: number): boolean {
  const said = findQuote(db, rule.projectId, quote, until);
  addSayings(db, rule, said);
  return said.length > 0;
}

/**
 * Retires a rule that the user took back in the quoted words, and says whether it did. Otherwise the rule stays in force,
 * marked for the user to settle: so does one that they pinned, edited or added by hand.
 */
export function reportLifting(
  db: Db,
  rule: Memory,
  quote = "",
  { projectId = rule.projectId, until = Date.now() } = {},
): boolean {
  const about = supports(quote, `${rule.title} ${readFields(rule, "rule").quote ?? ""}`);
  const times = about ? findQuote(db, projectId, quote, until).map(({ time }) => causalTime(db, time)) : [];
  const time = times.findLast((said) => said > rule.time);
  if (time && supersede(db, rule.id, null, time, `the user said "${quote}"`)) return true;
  if (time || !readFields(rule, "rule").liftedBy)
    setRuleFields(db, rule, { liftedBy: { quote: time ? quote : "", time: time ?? until } });
  return false;
}

/** Finds the time period that a question names, such as "last week" or "in March". */

import { isStopWord, splitWords } from "../../core/terms.ts";
import { DAY_MS } from "../../core/time.ts";
import { parseSpan } from "../../core/typed.ts";

interface Period {
  since: number;
  until: number;
  /** `until`, plus a few days after a calendar date, since a day's events are often reported later. */
  toldUntil: number;
  /** The question without the words that name the period, in lower case. */
  rest: string;
}

const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)";
const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const DATED = `\\b(?:\\d{4}-\\d\\d(?:-\\d\\d)?|(?:${DAY} )?${MONTH}(?: ${DAY})?,? \\d{4}|today|yesterday)\\b`;
const YEARLESS = `\\b(?:in|on) ((?:${DAY} )?${MONTH}(?: ${DAY})?)\\b`;
const UNIT_DAYS: Record<string, number> = { day: 1, week: 7, month: 30 };
const REPORT_DELAY_MS = 3 * DAY_MS;

/** Undefined for an impossible date such as 2027-45, which is then just a word. */
function readCalendarPeriod(date: string, rest: string): Period | undefined {
  const span = parseSpan(date);
  return span && { since: span[0], until: span[1], toldUntil: span[1] + (/\d/.test(date) ? REPORT_DELAY_MS : 0), rest };
}

/** The period in a question such as "what broke in March 2027". It only guides ranking, so its edges are generous. */
export function findPeriod(question: string): Period | undefined {
  const [text, now] = [question.toLowerCase(), Date.now()];
  // Most questions name no period, and are spared compiling the longer patterns.
  if (!/\d{4}|day|week|month|\b[io]n [\djfmasond]/.test(text)) return undefined;
  const dated = new RegExp(DATED).exec(text)?.[0];
  if (dated) return readCalendarPeriod(dated, text.replace(dated, ""));
  const yearless = new RegExp(YEARLESS).exec(text)?.[1];
  const year = new Date(now).getFullYear();
  if (yearless)
    return [year, year - 1]
      .map((each) => readCalendarPeriod(`${yearless} ${each}`, text.replace(yearless, "")))
      .find((period) => period && period.since <= now);
  const [named = "", word, unit, count, countedUnit] =
    /\b(?:(this|last|past) (week|month)|(\d\d?|a) (day|week|month)s? ago)\b/.exec(text) ?? [];
  const length = (UNIT_DAYS[unit ?? countedUnit ?? ""] ?? 0) * DAY_MS;
  const middle = now - (Number(count) || 1) * length;
  const [since, until] = word ? [now - length * (word === "last" ? 2 : 1), now] : [middle - length, middle + length];
  return named ? { since, until, toldUntil: until, rest: text.replace(named, "") } : undefined;
}

/** The period of a question that has no other subject, such as "what happened yesterday". */
export function findPeriodAlone(question: string): Period | undefined {
  const period = findPeriod(question);
  const words = splitWords(period?.rest ?? "");
  const isVague = (word: string): boolean => isStopWord(word) || /^(?:work|happen|chang|done$)/.test(word);
  return words.length > 0 && words.every(isVague) ? period : undefined;
}

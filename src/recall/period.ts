/** The stretch of time that a question names in its own words. */
import { parseDate } from "../core/dates.ts";
import { UsageError } from "../core/errors.ts";
import { DAY_MS } from "../core/time.ts";

export interface Period {
  since: number;
  until: number;
}

const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)";
const DAY = "\\d\\d?(?:st|nd|rd|th)?";
const DATED = `\\b(?:\\d{4}-\\d\\d(?:-\\d\\d)?|(?:${DAY} )?${MONTH}(?: ${DAY})?,? \\d{4}|today|yesterday)\\b`;
const YEARLESS = `\\b(?:in|on) ((?:${DAY} )?${MONTH}(?: ${DAY})?)\\b`;
const UNIT_DAYS: Record<string, number> = { day: 1, week: 7, month: 30 };
/** What happened on a day is often told in the days after it. */
const TOLD_WITHIN_MS = 3 * DAY_MS;

function calendarPeriod(date: string, now: number): Period | undefined {
  try {
    const lag = /\d/.test(date) ? TOLD_WITHIN_MS : 0;
    return { since: parseDate(date, "start", now), until: parseDate(date, "end", now) + lag };
  } catch (error) {
    // Such as 2027-45, which is then just a word.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** `periodOf("what broke in March 2027")`. It is a hint for ranking, so its edges are generous. */
export function periodOf(question: string, now: number = Date.now()): Period | undefined {
  const text = question.toLowerCase();
  if (!/\d{4}|day|week|month|\b[io]n [\djfmasond]/.test(text)) return undefined;
  const dated = new RegExp(DATED).exec(text)?.[0];
  if (dated) return calendarPeriod(dated, now);
  const yearless = new RegExp(YEARLESS).exec(text)?.[1];
  const year = new Date(now).getFullYear();
  if (yearless)
    return [year, year - 1]
      .map((each) => calendarPeriod(`${yearless} ${each}`, now))
      .find((period) => period && period.since <= now);
  const [, word, unit, count, countedUnit] =
    /\b(?:(this|last|past) (week|month)|(\d\d?|a) (day|week|month)s? ago)\b/.exec(text) ?? [];
  const length = (UNIT_DAYS[unit ?? countedUnit ?? ""] ?? 0) * DAY_MS;
  if (word) return { since: now - length * (word === "last" ? 2 : 1), until: now };
  const middle = now - (Number(count) || 1) * length;
  return count ? { since: middle - length, until: middle + length } : undefined;
}

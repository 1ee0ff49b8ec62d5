/** Reading the value of an option: a choice, a count or a date. A bad one is refused with what would be valid. */
import { UsageError } from "./errors.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./time.ts";

/** An option's raw value. A repeated option is a list. Numbers come from topics that release 0.2.0 saved. */
export type OptionValue = string | number | (string | number)[];

export const allValues = (typed: OptionValue = []): string[] => [typed].flat().map(String);

export const lastValue = (typed?: OptionValue): string | undefined => allValues(typed).at(-1);

/** The one of `choices` that the user typed for `option`. */
export function parseChoice<Choice extends string>(option: string, typed: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((known) => known === typed.toLowerCase());
  if (!choice) throw new UsageError(`${option} cannot be "${typed}". Use one of: ${choices.join(", ")}`);
  return choice;
}

export function parseCount(option: string, typed: OptionValue | undefined, least: number): number | undefined {
  const text = lastValue(typed);
  if (text === undefined) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new UsageError(`${option} cannot be "${text}". Use a whole number from ${least} up`);
}

const UNITS: Record<string, number> = {
  min: MINUTE_MS,
  h: HOUR_MS,
  d: DAY_MS,
  w: 7 * DAY_MS,
  mo: 30 * DAY_MS,
  y: 365 * DAY_MS,
};
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

type Calendar = [year: number, month?: number, day?: number];

function parseCalendar(text: string, now: Date): Calendar | undefined {
  if (text === "today" || text === "yesterday") {
    const day = new Date(now.getFullYear(), now.getMonth(), now.getDate() - (text === "today" ? 0 : 1));
    return [day.getFullYear(), day.getMonth() + 1, day.getDate()];
  }
  const numbers = /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (numbers) return numbers.slice(1).filter(Boolean).map(Number) as Calendar;
  const worded = /^(?:(\d\d?)[a-z]{0,2}[ -])?([a-z]{3})[a-z]*\.?(?: (\d\d?)[a-z]{0,2})?,?[ -](\d{4})$/.exec(text);
  const month = MONTHS.indexOf(worded?.[2] ?? "") + 1;
  if (!worded || !month) return undefined;
  const day = worded[1] ?? worded[3];
  return day ? [Number(worded[4]), month, Number(day)] : [Number(worded[4]), month];
}

/** The first and last millisecond of the day, month or year that `text` names. `text` must be in lower case. */
export function parseSpan(text: string, now: number = Date.now()): [number, number] | undefined {
  const [year, month, day] = parseCalendar(text, new Date(now)) ?? [];
  if (year === undefined) return undefined;
  const start = new Date(year, (month ?? 1) - 1, day ?? 1);
  if (start.getMonth() !== (month ?? 1) - 1 || start.getDate() !== (day ?? 1)) return undefined;
  const next = day ? new Date(year, start.getMonth(), day + 1) : month ? new Date(year, month) : new Date(year + 1, 0);
  return [start.getTime(), next.getTime() - 1];
}

/**
 * The first or last millisecond of what a user typed as a date, so that both ends of a range are inclusive.
 * `parseDate("2027-01", "end")` is the last moment of January, in local time.
 */
export function parseDate(typed: string | number, edge: "start" | "end", now: number = Date.now()): number {
  const text = String(typed).trim().toLowerCase();
  const ago = /^(\d+) ?(min|mo|h|d|w|y)(?:ute|nth|our|r|ay|eek|k|ear)?s?(?: ago)?$/.exec(text);
  if (ago) return now - Number(ago[1]) * (UNITS[ago[2] ?? ""] ?? 0);
  if (/^\d{10}(\d{3})?$/.test(text)) return Number(text.padEnd(13, "0"));
  const span = parseSpan(text, now);
  if (span) return span[edge === "start" ? 0 : 1];
  const moment = /^\d{4}-\d\d-\d\d[t ]\d\d:\d\d/.test(text) ? Date.parse(text.toUpperCase()) : Number.NaN;
  if (!Number.isNaN(moment)) return moment;
  const why = /^\d\d?[-/.]\d\d?[-/.]\d{2,4}$/.test(text) ? "could have its day or its month first" : "is not a date";
  throw new UsageError(
    `"${typed}" ${why}. Write 2027-01-31, 2027-01, "31 Jan 2027", yesterday, or an age such as 12h, 7d or 2w`,
  );
}

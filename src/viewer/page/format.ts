/** Dates and numbers in the reader's convention. The time zone is that of `mem` itself, which also reads the date filters. */
import { DAY_MS } from "../../core/time.ts";

function dates(options: Intl.DateTimeFormatOptions, locale?: string): (time: number) => string {
  return new Intl.DateTimeFormat(locale, { ...options, timeZone: document.documentElement.dataset.zone }).format;
}

export const clock = dates({ timeStyle: "short" });
export const date = dates({ dateStyle: "medium" });
export const moment = dates({ dateStyle: "medium", timeStyle: "short" });
/** `2027-01-31`, as Sweden writes it. */
export const isoDay = dates({ dateStyle: "short" }, "sv-SE");
const weekday = dates({ weekday: "long" });

export function nameDay(time: number): string {
  if (date(time) === date(Date.now())) return "Today";
  return date(time) === date(Date.now() - DAY_MS) ? "Yesterday" : weekday(time);
}

export const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 }).format;

export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

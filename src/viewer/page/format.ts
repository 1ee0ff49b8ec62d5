/** Dates and numbers in the reader's own convention. */
import { DAY_MS, dayOf } from "../../core/time.ts";

function dates(options: Intl.DateTimeFormatOptions): (time: number) => string {
  return new Intl.DateTimeFormat(undefined, options).format;
}

export const clock = dates({ timeStyle: "short" });
export const shortDate = dates({ day: "numeric", month: "short" });
export const date = dates({ dateStyle: "medium" });
export const moment = dates({ dateStyle: "medium", timeStyle: "short" });
const weekday = dates({ weekday: "long" });

export function dayName(time: number): string {
  if (dayOf(time) === dayOf(Date.now())) return "Today";
  return dayOf(time) === dayOf(Date.now() - DAY_MS) ? "Yesterday" : weekday(time);
}

export const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 }).format;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

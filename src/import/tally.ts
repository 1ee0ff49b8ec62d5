import { grouped } from "../core/text.ts";

/** How often each outcome came about. */
export type Tally = Map<string, number>;

export function count(tally: Tally, outcome: string, times = 1): void {
  if (times > 0) tally.set(outcome, (tally.get(outcome) ?? 0) + times);
}

/** `already stored: 1,200, forgotten: 3`, without the outcomes in `except`. */
export function formatTally(tally: Tally, except: string[] = []): string {
  return [...tally].flatMap(([outcome, n]) => (except.includes(outcome) ? [] : `${outcome}: ${grouped(n)}`)).join(", ");
}

import { expect, test } from "bun:test";
import { formatMinute } from "../../src/core/time.ts";
import { parseDate } from "../../src/core/typed.ts";

const NOW = new Date(2027, 0, 2, 12).getTime();

test.each([
  ...["2026-03-31", "2026/3/31", "20260331", "31 Mar 2026", "March 31st, 2026", "31-MAR-2026"].map((day) => [
    day,
    "2026-03-31 00:00",
    "2026-03-31 23:59",
  ]),
  ["2026-02", "2026-02-01 00:00", "2026-02-28 23:59"],
  [2026, "2026-01-01 00:00", "2026-12-31 23:59"],
  ["Yesterday", "2027-01-01 00:00", "2027-01-01 23:59"],
  ["2026-03-31 14:05", "2026-03-31 14:05", "2026-03-31 14:05"],
  ...["2 days ago", "2d", "48 hrs", "48 hours", "2880 minutes"].map((age) => [
    age,
    "2026-12-31 12:00",
    "2026-12-31 12:00",
  ]),
])("%p", (typed, start, end) => {
  expect([formatMinute(parseDate(typed, "start", NOW)), formatMinute(parseDate(typed, "end", NOW))]).toEqual([
    start,
    end,
  ]);
});

test.each([
  ["01/02/2026", "day or its month first"],
  ["2026-02-30", "is not a date"],
  ["soon", "is not a date"],
  ["25 dec", "is not a date"],
  ["3 December", "is not a date"],
])("%p is refused", (typed, message) => {
  expect(() => parseDate(typed, "start")).toThrow(message);
});

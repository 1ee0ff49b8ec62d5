import type { VNode } from "preact";
import { dayOf } from "../../../core/time.ts";
import type { Output } from "../api.ts";
import { useCell } from "../cell.ts";
import { date } from "../format.ts";
import { Link } from "../parts/link.tsx";
import { route, withParams } from "../route.ts";
import { Chart } from "./chart.tsx";

const SPANS = [30, 90, 365] as const;

/** Noon of each of the `count` days that end with `last`. */
function daysUpTo(last: string, count: number): number[] {
  const end = new Date(`${last}T12:00`);
  return Array.from({ length: count }, (_, index) => new Date(end).setDate(end.getDate() - (count - 1 - index)));
}

export function Charts({ stats: { activity, days } }: { stats: Output<"stats"> }): VNode {
  const { params } = useCell(route);
  const span = SPANS.find((count) => String(count) === params.days) ?? SPANS[0];
  const events = activity.map(({ time, events: value }) => ({ day: dayOf(time), value }));
  const observer = days.map(({ day, inputTokens, outputTokens }) => ({ day, value: inputTokens + outputTokens }));
  const injected = days.map(({ day, injectedTokens: value }) => ({ day, value }));
  // It ends on the last day of work, so that a project at rest does not show three empty charts.
  const last =
    [...events, ...days]
      .map(({ day }) => day)
      .sort()
      .at(-1) ?? dayOf(Date.now());
  const times = daysUpTo(last, span);
  return (
    <section aria-label="By day">
      <header class="section-heading">
        <h2>By day</h2>
        <p>Up to {date(times.at(-1) ?? 0)}</p>
        <nav class="segments" aria-label="Days shown">
          {SPANS.map((count) => (
            <Link key={count} to={withParams({ days: String(count) })} current={count === span}>
              {count} days
            </Link>
          ))}
        </nav>
      </header>
      <div class="charts">
        <Chart name="Activity" unit="event" tone="accent" times={times} amounts={events} />
        <Chart name="Observer tokens" unit="token" tone="warn" times={times} amounts={observer} />
        <Chart name="Injected tokens" unit="token" tone="ok" times={times} amounts={injected} />
      </div>
    </section>
  );
}

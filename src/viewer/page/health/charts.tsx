import type { VNode } from "preact";
import { plural } from "../../../core/text.ts";
import { DAY_MS } from "../../../core/time.ts";
import type { Output } from "../api.ts";
import { isoDay } from "../format.ts";

interface Props {
  name: string;
  unit: string;
  /** Each gets a bar. */
  days: string[];
  /** Those of one day are added up. */
  amounts: [day: string, value: number][];
}

function Chart({ name, unit, days, amounts }: Props): VNode {
  const byDay = Map.groupBy(amounts, ([day]) => day);
  const values = days.map((day) => (byDay.get(day) ?? []).reduce((sum, [, value]) => sum + value, 0));
  const [top, total] = [Math.max(1, ...values), values.reduce((sum, value) => sum + value)];
  const labels = values.map((value, index) => `${days[index]}: ${plural(value, unit)}`);
  return (
    <figure class="chart box" aria-label={name}>
      <figcaption>
        <strong>{name}</strong> {plural(total, unit)}
      </figcaption>
      <div class="bars" role="img" aria-label={labels.filter((_, index) => values[index]).join("; ") || "None"}>
        {values.map((value, index) => (
          <div key={days[index]} title={labels[index]} style={{ "--share": value && Math.max(value / top, 0.02) }} />
        ))}
      </div>
      <footer>
        {days[0]} <span>Today</span>
      </footer>
    </figure>
  );
}

/** The last `count` days up to today, so that a silent project looks silent. */
export function Charts({ stats, count }: { stats: Output<"stats">; count: number }): VNode {
  const today = Date.parse(isoDay(Date.now()));
  const days = Array.from({ length: count }, (_, ago) =>
    new Date(today - ago * DAY_MS).toISOString().slice(0, 10),
  ).reverse();
  const events: Props["amounts"] = stats.activity.map((each) => [isoDay(each.time), each.events]);
  const observer: Props["amounts"] = stats.days.map((each) => [each.day, each.inputTokens + each.outputTokens]);
  const injected: Props["amounts"] = stats.days.map((each) => [each.day, each.injectedTokens]);
  return (
    <div class="tiles">
      <Chart name="Activity" unit="event" days={days} amounts={events} />
      <Chart name="Injected" unit="token" days={days} amounts={injected} />
      <Chart name="Observer" unit="token" days={days} amounts={observer} />
    </div>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../core/text.ts";
import { dayOf } from "../../../core/time.ts";
import { compact, shortDate } from "../format.ts";

interface Props {
  name: string;
  unit: string;
  tone: string;
  /** A moment of each day that gets a bar. */
  times: number[];
  /** Those of one day are added up. */
  amounts: { day: string; value: number }[];
}

/** A round number at or above `value`, whose half is round too. */
function axisTop(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return ([2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

export function Chart({ name, unit, tone, times, amounts }: Props): VNode {
  const [pointed, point] = useState<number>();
  const byDay = Map.groupBy(amounts, ({ day }) => day);
  const sum = (parts: { value: number }[] = []): number => parts.reduce((total, { value }) => total + value, 0);
  const bars = times.map((time) => ({ time, value: sum(byDay.get(dayOf(time))) }));
  const total = sum(bars);
  const top = axisTop(Math.max(...bars.map(({ value }) => value)));
  const describe = ({ time, value }: (typeof bars)[number]): string => `${shortDate(time)}: ${plural(value, unit)}`;
  const shown = bars.find(({ time }) => time === pointed);
  return (
    <figure class="chart box" data-tone={tone} aria-label={name}>
      <figcaption>
        <strong>{name}</strong>
        <span>{shown ? describe(shown) : plural(total, unit)}</span>
      </figcaption>
      <div class="axis">{total > 0 && [top, top / 2, 0].map((mark) => <span key={mark}>{compact(mark)}</span>)}</div>
      <div
        class="bars"
        role="img"
        aria-label={
          bars
            .filter(({ value }) => value > 0)
            .map(describe)
            .join("; ") || "None"
        }
        onPointerLeave={() => point(undefined)}
      >
        {total === 0 && <p>None in these days</p>}
        {total > 0 &&
          bars.map(({ time, value }) => (
            <div key={time} onPointerEnter={() => point(time)}>
              {value > 0 && <div style={{ height: `${(100 * value) / top}%` }} />}
            </div>
          ))}
      </div>
      <div class="dates">
        {[0, times.length >> 1, times.length - 1].map((index) => (
          <span key={index}>{shortDate(times[index] ?? 0)}</span>
        ))}
      </div>
    </figure>
  );
}

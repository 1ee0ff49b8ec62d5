/** Whether memory works, whether it helps, and what it costs. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Check } from "../../../core/check.ts";
import { grouped, plural } from "../../../core/text.ts";
import { DAY_MS } from "../../../core/time.ts";
import { act, type Output, useAnswer } from "../api.ts";
import { capitalise, compact, date, isoDay } from "../format.ts";
import { Button, Link } from "../parts/controls.tsx";
import { Fold, PageHeading, Problem, Section } from "../parts/layout.tsx";
import { badge } from "../parts/memory.tsx";
import { Prose } from "../parts/text.tsx";
import { complain, say } from "../parts/toast.tsx";
import { route, withParams } from "../route.ts";
import { projects } from "../shell/projects.tsx";
import { Told } from "./turn.tsx";

interface ChartProps {
  name: string;
  unit: string;
  /** Each gets a bar. */
  days: string[];
  /** Those of one day are added up. */
  amounts: [day: string, value: number][];
}

function Chart({ name, unit, days, amounts }: ChartProps): VNode {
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
function Charts({ stats, count }: { stats: Output<"stats">; count: number }): VNode {
  const today = Date.parse(isoDay(Date.now()));
  const days = Array.from({ length: count }, (_, ago) =>
    new Date(today - ago * DAY_MS).toISOString().slice(0, 10),
  ).reverse();
  const events: ChartProps["amounts"] = stats.activity.map((each) => [isoDay(each.time), each.events]);
  const observer: ChartProps["amounts"] = stats.days.map((each) => [each.day, each.inputTokens + each.outputTokens]);
  const injected: ChartProps["amounts"] = stats.days.map((each) => [each.day, each.injectedTokens]);
  return (
    <div class="tiles">
      <Chart name="Activity" unit="event" days={days} amounts={events} />
      <Chart name="Injected" unit="token" days={days} amounts={injected} />
      <Chart name="Observer" unit="token" days={days} amounts={observer} />
    </div>
  );
}

const STATUSES = { fail: "Failed", warn: "Warning", ok: "Passed" };

function CheckList({ checks }: { checks: Check[] }): VNode {
  return (
    <ul class="checks lines box">
      {checks.map(({ name, status, detail }) => (
        <li key={name} class="memory-line" data-tone={status}>
          <strong>{capitalise(name)}</strong>
          <p>
            <Prose text={detail} />
          </p>
          {badge(STATUSES[status], status)}
        </li>
      ))}
    </ul>
  );
}

/** The doctor reads the whole database, so it runs when asked and not on every change. */
function Checks({ project }: { project?: string }): VNode {
  const [runs, setRuns] = useState(0);
  const { data, error, stale } = useAnswer("checks", { project }, runs);
  const { fail = [], warn = [], ok = [] } = Object.groupBy(stale ? [] : (data?.list ?? []), ({ status }) => status);
  const troubles = [...fail, ...warn];
  const verdict =
    troubles.length > 0 ? `${plural(troubles.length, "check needs", "checks need")} attention` : "All is well";
  const again = <Button label="Check again" look="quiet" disabled={stale} onClick={() => setRuns(runs + 1)} />;
  return (
    <Section title="Checks" about={[stale ? "Checking…" : data && `${verdict} for ${data.project}`, again]}>
      <Problem text={error} />
      <CheckList checks={troubles} />
      {ok.length > 0 && (
        <Fold summary={`${plural(ok.length, "check")} passed`}>
          <CheckList checks={ok} />
        </Fold>
      )}
    </Section>
  );
}

const SPANS = [30, 90, 365] as const;

function Total({ name, value, children }: { name: string; value: number; children: ComponentChildren }): VNode {
  return (
    <section class="total box" aria-label={name}>
      <h3>{name}</h3>
      <strong>{grouped(value)}</strong>
      <p>{children}</p>
    </section>
  );
}

function Figures({ stats, days }: { stats: Output<"stats">; days: number }): VNode {
  const { benefit, observer, log } = stats;
  const [backlog, last] = [stats.pending + stats.spooled, stats.activity.at(-1)];
  const drain = (): unknown => act("drain", {}).then(() => say("Distilled what was waiting"), complain);
  const spans = SPANS.map((count) => (
    <Link key={count} class="tab" to={withParams({ days: String(count) })} current={count === days}>
      {count} days
    </Link>
  ));
  return (
    <>
      <div class="tiles">
        <Total name="Memories" value={stats.memories}>
          From {plural(stats.events, "event")}
          {last && `, the last on ${date(last.time)}`}
        </Total>
        <Total name="Backlog" value={backlog}>
          {backlog === 0 ? "No event is waiting" : <Button label="Distil now" onClick={drain} />}
        </Total>
        <Total name="Observer tokens" value={stats.inputTokens + stats.outputTokens}>
          {observer.provider === "builtin"
            ? "The built-in observer is free"
            : `${plural(stats.modelCalls, "call")}; ${compact(observer.usedToday)} of today's ${compact(observer.budget)}`}
        </Total>
      </div>
      <Section title="What came of it" about={spans}>
        <div class="tiles">
          <Total name="Told" value={benefit.told}>
            In {plural(benefit.injections, "injection")} to {plural(benefit.sessions, "session")}
          </Total>
          <Total name="Used" value={benefit.used}>
            In a command or an edit; {grouped(benefit.opened)} opened
          </Total>
          <Total name="Fixes recalled" value={benefit.fixesRecalled}>
            For a known error; {grouped(benefit.fixesApplied)} applied
          </Total>
        </div>
        <Charts stats={stats} count={days} />
      </Section>
      {benefit.recurringErrors.length > 0 && (
        <Section title="Errors that keep recurring">
          <ul class="lines box">
            {benefit.recurringErrors.map(({ error, sessions, last: time }) => (
              <li key={error} class="memory-line">
                <p data-code>{error}</p>
                <time>{`${sessions} sessions, last on ${date(time)}`}</time>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title="Last told" about={log.length === 0 && "No agent has been told anything yet"}>
        {log.map((entry, index) => (
          <Told key={index} entry={entry} />
        ))}
      </Section>
    </>
  );
}

export function Health(): VNode {
  const { project } = projects;
  const { params } = route.value;
  const days = SPANS.find((count) => String(count) === params.days) ?? SPANS[0];
  const { data, error } = useAnswer("stats", { project, days });
  return (
    <>
      <PageHeading title="Health" about="Whether memory works, whether it helps, and what it costs." />
      <Checks project={project === "all" ? undefined : project} />
      <Problem text={error} />
      {data && <Figures stats={data} days={days} />}
    </>
  );
}

/** Whether memory works, whether it helps, and what it costs. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount, plural } from "../../../core/text.ts";
import { type ApiResult, act, useAnswer } from "../api.ts";
import { capitalise, date } from "../format.ts";
import { Badge, Button, Fold, Link, PageHeading, Problem, type Row, Rows, Section } from "../parts/elements.tsx";
import { showError, showToast } from "../parts/popups.tsx";
import { Prose } from "../parts/text.tsx";
import { route, withParams } from "../route.ts";
import { projects } from "../state.ts";
import { renderTold } from "./sessions.tsx";

const SPANS = [30, 90, 365] as const;
const STATUSES = { fail: "Failed", warn: "Warning", ok: "Passed" };

const toRow = ({ name, status, detail }: ApiResult<"checks">["list"][number]): Row => ({
  start: <strong>{capitalise(name)}</strong>,
  text: <Prose text={detail} />,
  end: <Badge text={STATUSES[status]} tone={status} />,
  tone: status,
});

/** The doctor reads the whole database, so it runs when asked and not on every change. */
function Checks({ project }: { project?: string }): VNode {
  const [runs, setRuns] = useState(0);
  const { data, error, stale } = useAnswer("checks", { project }, runs);
  const { fail = [], warn = [], ok = [] } = Object.groupBy(stale ? [] : (data?.list ?? []), ({ status }) => status);
  const faulty = [...fail, ...warn];
  const result = faulty.length > 0 ? `${plural(faulty.length, "check needs", "checks need")} attention` : "All is well";
  const passed = `${plural(ok.length, "check")} passed`;
  const again = <Button label="Check again" look="quiet" disabled={stale} onClick={() => setRuns(runs + 1)} />;
  return (
    <Section title="Checks" about={[stale ? "Checking…" : data && `${result} for ${data.project}`, again]}>
      <Problem text={error} />
      <Rows look="checks" of={faulty.map(toRow)} />
      <Fold summary={passed}>{ok.length > 0 && <Rows look="checks" of={ok.map(toRow)} />}</Fold>
    </Section>
  );
}

type Bar = { day: string; value: number };

function Chart({ name, unit, bars }: { name: string; unit: string; bars: Bar[] }): VNode {
  const top = Math.max(1, ...bars.map(({ value }) => value));
  const total = bars.reduce((sum, { value }) => sum + value, 0);
  const describe = ({ day, value }: Bar): string => `${day}: ${plural(value, unit)}`;
  const toHeight = ({ value }: Bar): number => value && Math.max(value / top, 0.02);
  const nonZero = bars.filter(({ value }) => value > 0);
  return (
    <figure class="chart box" aria-label={name}>
      <figcaption>
        <strong>{name}</strong> {plural(total, unit)}
      </figcaption>
      <div class="bars" role="img" aria-label={nonZero.map(describe).join("; ") || "None"}>
        {bars.map((bar) => (
          <div key={bar.day} title={describe(bar)} style={{ "--share": toHeight(bar) }} />
        ))}
      </div>
      <footer>
        {bars[0]?.day} <span>Today</span>
      </footer>
    </figure>
  );
}

function Total({ name, value, about }: { name: string; value: number; about: ComponentChildren }): VNode {
  return (
    <section class="total box" aria-label={name}>
      <h3>{name}</h3>
      <strong>{formatCount(value)}</strong>
      <p>{about}</p>
    </section>
  );
}

function Costs({ memories, events, pending, spooled, activity, observer, ...usage }: ApiResult<"stats">): VNode {
  const [backlog, last] = [pending + spooled, activity.at(-1)];
  const origin = `From ${plural(events, "event")}${last ? `, the last on ${date(last.time)}` : ""}`;
  const drain = (): unknown => act("drain", {}).then(() => showToast("Distilled what was waiting"), showError);
  const waiting = backlog === 0 ? "No event is waiting" : <Button label="Distil now" onClick={drain} />;
  const spent = `${plural(usage.modelCalls, "call")}; ${formatCount(observer.usedToday)} of today's ${formatCount(observer.budget)}`;
  const cost = observer.provider === "builtin" ? "The built-in observer is free" : spent;
  return (
    <div class="tiles">
      <Total name="Memories" value={memories} about={origin} />
      <Total name="Backlog" value={backlog} about={waiting} />
      <Total name="Observer tokens" value={usage.inputTokens + usage.outputTokens} about={cost} />
    </div>
  );
}

function Benefits({ benefit, calendar, activity, days }: ApiResult<"stats">): VNode {
  const { told, used, opened, injections, sessions, fixesRecalled, fixesApplied } = benefit;
  const reach = `In ${plural(injections, "injection")} to ${plural(sessions, "session")}`;
  const applied = `For a known error; ${formatCount(fixesApplied)} applied`;
  const sumByDay = <Dated extends { day: string }>(rows: Dated[], count: (row: Dated) => number): Bar[] =>
    calendar.map((day) => ({ day, value: rows.reduce((sum, row) => (row.day === day ? sum + count(row) : sum), 0) }));
  return (
    <div class="tiles">
      <Total name="Told" value={told} about={reach} />
      <Total name="Used" value={used} about={`In a command or an edit; ${formatCount(opened)} opened`} />
      <Total name="Fixes recalled" value={fixesRecalled} about={applied} />
      <Chart name="Activity" unit="event" bars={sumByDay(activity, (row) => row.events)} />
      <Chart name="Injected" unit="token" bars={sumByDay(days, (row) => row.injectedTokens)} />
      <Chart name="Observer" unit="token" bars={sumByDay(days, (row) => row.inputTokens + row.outputTokens)} />
    </div>
  );
}

export function Health(): VNode {
  const days = SPANS.find((count) => String(count) === route.value.params.days) ?? SPANS[0];
  const { data, error } = useAnswer("stats", { project: projects.shown, days });
  const spans = SPANS.map(String).map((span) => (
    <Link key={span} class="tab" label={`${span} days`} to={withParams({ days: span })} current={span === `${days}`} />
  ));
  const errors = (data?.benefit.recurringErrors ?? []).map(({ error: text, sessions, last }) => ({
    text,
    end: `${sessions} sessions, last on ${date(last)}`,
  }));
  return (
    <>
      <PageHeading title="Health" about="Whether memory works, whether it helps, and what it costs." />
      <Checks project={projects.shown === "all" ? undefined : projects.shown} />
      <Problem text={error} />
      {data && <Costs {...data} />}
      <Section title="What came of it" about={spans}>
        {data && <Benefits {...data} />}
      </Section>
      <Section title="Errors that keep recurring">{errors.length > 0 && <Rows look="errors" of={errors} />}</Section>
      <Section title="Last told" about={data?.log.length === 0 && "No agent has been told anything yet"}>
        {data?.log.map(renderTold)}
      </Section>
    </>
  );
}

import type { ComponentChildren, VNode } from "preact";
import { useContext } from "preact/hooks";
import { grouped, plural } from "../../../core/text.ts";
import { act, type Output, useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { compact, date } from "../format.ts";
import { Button } from "../parts/button.tsx";
import { PageHeading, Section } from "../parts/heading.tsx";
import { Link } from "../parts/link.tsx";
import { Problem } from "../parts/notices.tsx";
import { complain, say } from "../parts/toast.tsx";
import { route, withParams } from "../route.ts";
import { Told } from "../sessions/told.tsx";
import { ProjectsContext } from "../shell/projects.ts";
import { Charts } from "./charts.tsx";
import { Checks } from "./checks.tsx";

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
  const { project } = useContext(ProjectsContext);
  const { params } = useCell(route);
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

import type { VNode } from "preact";
import { formatCount, plural } from "../../../core/text.ts";
import { type ApiResult, useAnswer } from "../api.ts";
import { date, dateTime, joinParts } from "../format.ts";
import { Branch, FirstSteps, Fold, Link, PageHeading, Problem, Section } from "../parts/elements.tsx";
import { Lines } from "../parts/memory.tsx";
import { toView } from "../route.ts";
import { pickOneProject, projects } from "../state.ts";

type Line = ApiResult<"home">["dropped"][number];

/** Starts a new row for each part of a summary. */
const breakParts = (each: Line): Line => ({ ...each, line: each.line.replace(/ (?=Result: |Still open: )/g, "\n") });

const linkSession = ({ time, session, branch }: Line): VNode | null =>
  session ? <Link label={joinParts(dateTime(time), branch)} to={toView("sessions", { session })} /> : null;

/** What the next session will be told, and then what is kept but will not be. */
export function Home(): VNode {
  const { data, error, stale } = useAnswer("home", { project: pickOneProject() });
  if (!data) return <Problem text={error} />;
  if (projects.list.length === 0) return <FirstSteps />;
  const { project, branch, exclusion, briefing, headings, dropped, proposed, untoldRules, untoldTodos } = data;
  const size = `${formatCount(briefing.bytes)} of ${formatCount(briefing.budget)} bytes`;
  const about = `What the next session${branch ? ` on ${branch}` : ""} will be told, in ${size}.`;
  const leftOut = `${plural(dropped.length, "line")} left out to fit the budget`;
  const describe = ({ time, request }: (typeof untoldTodos)[number]): string => joinParts(date(time), request);
  const otherWork = [...Map.groupBy(untoldTodos, (todo) => todo.branch)].map(([name, todos]) => (
    <div key={name}>
      <h3 class="divider">{name ? <Branch name={name} /> : "Any branch"}</h3>
      <Lines of={todos.map((todo) => ({ ...todo, note: <small class="line">{describe(todo)}</small> }))} />
    </div>
  ));
  return (
    <div class="home" aria-busy={stale}>
      <PageHeading title={project} about={briefing.text ? about : "The next session will be told nothing."} />
      <Problem text={exclusion && `\`mem\` is off here: ${exclusion}.`} />
      {[...Map.groupBy(briefing.lines, ({ section }) => section)].map(([section, lines]) => (
        <Section key={section} title={headings[section]} about={section === "stopped" && linkSession(lines[0] as Line)}>
          <Lines of={lines.map(breakParts)} />
        </Section>
      ))}
      <Fold summary={leftOut}>{dropped.length > 0 && <Lines of={dropped.map(breakParts)} />}</Fold>
      <Fold summary="The exact text">
        <pre class="tool">{briefing.text}</pre>
      </Fold>
      <Section title="Proposed rules" about="Not told yet. A accepts one, G makes it global, and R drops it">
        {proposed.length > 0 && <Lines of={proposed} />}
      </Section>
      <Section title="Other open work" about="From other branches or older sessions, and not told here">
        {untoldTodos.length > 0 && otherWork}
      </Section>
      <Section title="Rules that agents already read" about="In AGENTS.md or CLAUDE.md, so not told again">
        {untoldRules.length > 0 && <Lines of={untoldRules} />}
      </Section>
    </div>
  );
}

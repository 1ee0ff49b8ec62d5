import type { VNode } from "preact";
import { grouped, plural } from "../../../core/text.ts";
import { type Output, useAnswer } from "../api.ts";
import { date, dateTime, joinParts } from "../format.ts";
import { Branch, FirstSteps, Fold, Link, PageHeading, Problem, Section } from "../parts/elements.tsx";
import { Lines } from "../parts/memory.tsx";
import { toView } from "../route.ts";
import { pickOneProject, projects } from "../state.ts";

type Line = Output<"home">["dropped"][number];

/** Starts a new row for each part of a summary. */
const breakParts = (each: Line): Line => ({ ...each, line: each.line.replace(/ (?=Result: |Still open: )/g, "\n") });

/** One section of the briefing. That on where work stopped has a link to its session. */
function Briefed({ heading, lines }: { heading: string; lines: Line[] }): VNode {
  const [{ section, time, session, branch }] = lines as [Line];
  const label = joinParts(dateTime(time), branch);
  const link = section === "stopped" && session && <Link label={label} to={toView("sessions", { session })} />;
  return (
    <Section title={heading} about={link}>
      <Lines of={lines.map(breakParts)} />
    </Section>
  );
}

/** What the next session will be told, and then what is kept but will not be. */
export function Home(): VNode {
  const { data, error, stale } = useAnswer("home", { project: pickOneProject() });
  if (!data) return <Problem text={error} />;
  if (projects.list.length === 0) return <FirstSteps />;
  const { project, branch, exclusion, briefing, headings, dropped, proposed, untoldRules, untoldTodos } = data;
  const size = `${grouped(briefing.bytes)} of ${grouped(briefing.budget)} bytes`;
  const about = `What the next session${branch ? ` on ${branch}` : ""} will be told, in ${size}.`;
  const todos = untoldTodos.map((todo) => ({
    ...todo,
    note: <small class="line">{joinParts(date(todo.time), todo.request)}</small>,
  }));
  const otherWork = [...Map.groupBy(todos, (todo) => todo.branch)].map(([name, own]) => (
    <div key={name}>
      <h3 class="divider">{name ? <Branch name={name} /> : "Any branch"}</h3>
      <Lines of={own} />
    </div>
  ));
  return (
    <div class="home" aria-busy={stale}>
      <PageHeading title={project} about={briefing.text ? about : "The next session will be told nothing."} />
      <Problem text={exclusion && `\`mem\` is off here: ${exclusion}.`} />
      {[...Map.groupBy(briefing.lines, ({ section }) => section)].map(([section, lines]) => (
        <Briefed key={section} heading={headings[section]} lines={lines} />
      ))}
      {dropped.length > 0 && (
        <Fold summary={`${plural(dropped.length, "line")} left out to fit the budget`}>
          <Lines of={dropped.map(breakParts)} />
        </Fold>
      )}
      <Fold summary="The exact text">
        <pre class="tool">{briefing.text}</pre>
      </Fold>
      <Section title="Proposed rules" about="Not told yet. A accepts one, G makes it global, and R drops it">
        {proposed.length > 0 && <Lines of={proposed} />}
      </Section>
      <Section title="Other open work" about="From other branches or older sessions, and not told here">
        {todos.length > 0 && otherWork}
      </Section>
      <Section title="Rules that agents already read" about="In AGENTS.md or CLAUDE.md, so not told again">
        {untoldRules.length > 0 && <Lines of={untoldRules} />}
      </Section>
    </div>
  );
}

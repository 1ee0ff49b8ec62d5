import type { VNode } from "preact";
import { grouped, plural } from "../../../core/text.ts";
import { type Output, useAnswer } from "../api.ts";
import { date, moment } from "../format.ts";
import { Link } from "../parts/controls.tsx";
import { FirstSteps, Fold, PageHeading, Problem, Section } from "../parts/layout.tsx";
import { Lines } from "../parts/line.tsx";
import { Branch } from "../parts/memory.tsx";
import { toView } from "../route.ts";
import { oneProject, projects } from "../shell/projects.tsx";

type State = Output<"home">;

/** Each part of a summary starts a row. */
const breakParts = (line: State["dropped"][number]): typeof line => ({
  ...line,
  text: line.text.replace(/ (?=Result: |Still open: )/g, "\n"),
});

function Briefed({ name, heading, lines }: State["sections"][number]): VNode | null {
  if (!lines[0]) return null;
  const { time, session, branch } = lines[0].memory;
  const about = name === "stopped" && session && (
    <Link class="link" to={toView("sessions", { session })}>
      {[moment(time), branch].filter(Boolean).join(" · ")}
    </Link>
  );
  return (
    <Section title={heading} about={about}>
      <Lines of={lines.map(breakParts)} />
    </Section>
  );
}

function OtherWork({ untoldTodos }: State): VNode {
  const describe = (time: number, request?: string | null): VNode => (
    <small class="line">{[date(time), request].filter(Boolean).join(" · ")}</small>
  );
  return (
    <Section title="Other open work" about="From other branches or older sessions, and not told here">
      {[...Map.groupBy(untoldTodos, ({ branch }) => branch)].map(([branch, todos]) => (
        <div key={branch}>
          <h3 class="divider">{branch ? <Branch name={branch} /> : "Any branch"}</h3>
          <Lines
            of={todos.map(({ memory, text, time, request }) => ({ memory, text, note: describe(time, request) }))}
          />
        </div>
      ))}
    </Section>
  );
}

/** What the next session will be told, and then what is kept but will not be. */
export function Home(): VNode {
  const { data, error, stale } = useAnswer("home", { project: oneProject() });
  if (!data) return <Problem text={error} />;
  if (projects.list.length === 0) return <FirstSteps />;
  const { project, branch, exclusion, text, bytes, budget, sections, dropped, proposed, untoldRules } = data;
  const size = `${grouped(bytes)} of ${grouped(budget)} bytes`;
  const about = `What the next session${branch ? ` on ${branch}` : ""} will be told, in ${size}.`;
  return (
    <div class="home" aria-busy={stale}>
      <PageHeading title={project} about={text ? about : "The next session will be told nothing."} />
      <Problem text={exclusion && `\`mem\` is off here: ${exclusion}.`} />
      {sections.map((section) => (
        <Briefed key={section.name} {...section} />
      ))}
      {dropped.length > 0 && (
        <Fold summary={`${plural(dropped.length, "line")} left out to fit the budget`}>
          <Lines of={dropped.map(breakParts)} />
        </Fold>
      )}
      <Fold summary="The exact text">
        <pre class="tool">{text}</pre>
      </Fold>
      {proposed.length > 0 && (
        <Section title="Proposed rules" about="Not told yet. A accepts one, G makes it global, and R drops it">
          <Lines of={proposed} />
        </Section>
      )}
      {data.untoldTodos.length > 0 && <OtherWork {...data} />}
      {untoldRules.length > 0 && !exclusion && (
        <Section title="Rules that agents already read" about="In AGENTS.md or CLAUDE.md, so not told again">
          <Lines of={untoldRules} />
        </Section>
      )}
    </div>
  );
}

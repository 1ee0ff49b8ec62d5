import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { grouped, plural } from "../../../core/text.ts";
import { type Output, useAnswer } from "../api.ts";
import { date, moment } from "../format.ts";
import { Fold } from "../parts/fold.tsx";
import { PageHeading, Section } from "../parts/heading.tsx";
import { Branch } from "../parts/labels.tsx";
import { Line, Lines } from "../parts/line.tsx";
import { Link } from "../parts/link.tsx";
import { FirstSteps, Problem } from "../parts/notices.tsx";
import { toView } from "../route.ts";
import { oneProject, ProjectsContext } from "../shell/projects.ts";

type State = Output<"home">;

const STOP_PARTS = / (?=Result: |Still open: )/g;

function BriefedLines({ lines }: { lines: State["dropped"] }): VNode {
  return (
    <ul class="lines box">
      {lines.map(({ id, text, memory }, index) => (
        // Only a summary has two lines, one after the other.
        <Line key={lines[index - 1]?.id === id ? -id : id} memory={memory} text={text.replace(STOP_PARTS, "\n")} />
      ))}
    </ul>
  );
}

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
      <BriefedLines lines={lines} />
    </Section>
  );
}

function OtherWork({ untoldTodos }: State): VNode {
  return (
    <Section title="Other open work" about="From other branches or older sessions, and not told here">
      {[...Map.groupBy(untoldTodos, ({ branch }) => branch)].map(([branch, todos]) => (
        <div key={branch}>
          <h3 class="divider">{branch ? <Branch name={branch} /> : "Any branch"}</h3>
          <ul class="lines box">
            {todos.map(({ id, memory, text, time, request }) => (
              <Line key={id} memory={memory} text={text}>
                <small class="line">{[date(time), request].filter(Boolean).join(" · ")}</small>
              </Line>
            ))}
          </ul>
        </div>
      ))}
    </Section>
  );
}

/** What the next session will be told, and then what is kept but will not be. */
export function Home(): VNode {
  const projects = useContext(ProjectsContext);
  const { data, error, stale } = useAnswer("home", { project: oneProject(projects) });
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
          <BriefedLines lines={dropped} />
        </Fold>
      )}
      <Fold summary="The exact text">
        <pre class="tool">{text}</pre>
      </Fold>
      {proposed.length > 0 && (
        <Section title="Proposed rules" about="Not told yet. A accepts one, G makes it global, and R drops it">
          <Lines memories={proposed} />
        </Section>
      )}
      {data.untoldTodos.length > 0 && <OtherWork {...data} />}
      {untoldRules.length > 0 && !exclusion && (
        <Section title="Rules that agents already read" about="In AGENTS.md or CLAUDE.md, so not told again">
          <Lines memories={untoldRules} />
        </Section>
      )}
    </div>
  );
}

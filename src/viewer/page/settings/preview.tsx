import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { grouped, plural } from "../../../core/text.ts";
import { type Output, useAnswer } from "../api.ts";
import { Link } from "../parts/link.tsx";
import { Problem } from "../parts/notices.tsx";
import { toMemory } from "../route.ts";
import { oneProject, ProjectsContext } from "../shell/projects.ts";

function Gauge({ bytes, budget, ceiling }: Output<"briefing">): VNode {
  const share = (part: number): string => `${(100 * part) / ceiling}%`;
  return (
    <div class="gauge">
      <p>
        <strong>{grouped(bytes)} bytes</strong>
        <span>Budget {grouped(budget)}</span>
        <span>Ceiling {grouped(ceiling)}</span>
      </p>
      <meter class="unseen" aria-label="Size against the ceiling" value={bytes} max={ceiling} />
      <div class="track">
        <div class="budget" style={{ width: share(budget) }} />
        <div class="used" style={{ width: share(bytes) }} />
      </div>
    </div>
  );
}

/** Exactly the text, in which headings stand out and ids lead to their memories. */
function Lines({ text }: { text: string }): VNode {
  return (
    <pre class="briefing">
      {text.split(/(?<=\n)/).map((line, index) => {
        const [, id, rest] = /^- #(\d+)( .*)/s.exec(line) ?? [];
        return (
          <span key={index} data-line={line.startsWith("## ") ? "heading" : id ? "item" : undefined}>
            {id
              ? [
                  "- ",
                  <Link key={id} class="link" to={toMemory(Number(id))}>
                    #{id}
                  </Link>,
                  rest,
                ]
              : line}
          </span>
        );
      })}
    </pre>
  );
}

export function Preview(): VNode {
  const { data, error } = useAnswer("briefing", { project: oneProject(useContext(ProjectsContext)) });
  if (!data) return <Problem text={error} />;
  const { project, text, dropped, exclusion, budget } = data;
  const silence = exclusion
    ? `mem is off here: ${exclusion}.`
    : budget === 0
      ? "The budget is 0, so there is no briefing."
      : dropped.length > 0
        ? "Nothing fits in this budget."
        : "There is nothing to tell yet.";
  return (
    <section class="preview box" aria-label="Next briefing">
      <header>
        <h2>Next briefing</h2>
        <p>Exactly what a new session in {project} will be told.</p>
        <Gauge {...data} />
      </header>
      {text ? <Lines text={text} /> : <p class="silence">{silence}</p>}
      {dropped.length > 0 ? (
        <details>
          <summary>{plural(dropped.length, "item")} dropped to fit</summary>
          <Lines text={dropped.map((item) => item.text).join("\n")} />
        </details>
      ) : (
        text && <footer>Nothing was dropped to fit.</footer>
      )}
    </section>
  );
}

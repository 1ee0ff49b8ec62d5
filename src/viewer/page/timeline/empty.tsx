import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { Link } from "../parts/link.tsx";
import { Empty } from "../parts/notices.tsx";
import { route, toView, withParams } from "../route.ts";
import { ProjectsContext } from "../shell/projects.ts";

const STEPS = [
  ["Connect your agents", "From then on, each session appears here as it happens.", "mem install"],
  ["Bring in what came before", "Earlier sessions become searchable at once.", "mem import claude-code"],
  ["Or see it work first", "A short session, played in a scratch folder.", "mem demo"],
];

export function FirstSteps(): VNode {
  return (
    <Empty icon="timeline" title="Nothing remembered yet">
      <p>mem keeps what your coding agents learn, and tells the next session.</p>
      <ol class="steps box">
        {STEPS.map(([title, about, command]) => (
          <li key={command}>
            <div>
              <strong>{title}</strong>
              <p>{about}</p>
            </div>
            <code>{command}</code>
          </li>
        ))}
      </ol>
    </Empty>
  );
}

export function NothingFound(): VNode {
  const { params } = route.value;
  const { project } = useContext(ProjectsContext);
  const begun = /^[a-z]{1,2}$/i.test(params.q ?? "");
  return (
    <Empty icon="search" title={begun ? "Keep typing" : "Nothing found"}>
      <p>Prompts, replies, commands and their output are all searched. Try other words, or look wider.</p>
      <div class="actions">
        {FILTERS.some((filter) => params[filter]) && (
          <Link class="button" to={toView("timeline", { q: params.q })}>
            Clear the filters
          </Link>
        )}
        {project !== "all" && (
          <Link class="button" to={withParams({ project: "all" })}>
            Look in all projects
          </Link>
        )}
      </div>
    </Empty>
  );
}

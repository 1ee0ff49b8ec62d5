import type { VNode } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { type Input, useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { focusItem, listItems } from "../curate/selection.tsx";
import { Link } from "../parts/link.tsx";
import { More, usePage } from "../parts/more.tsx";
import { Empty, FirstSteps, Problem } from "../parts/notices.tsx";
import { route, toView, withParams } from "../route.ts";
import { ProjectsContext } from "../shell/projects.ts";
import { Arriving } from "./arriving.tsx";
import { Filters } from "./filters.tsx";
import { CardList } from "./list.tsx";
import { awaitingResults } from "./search-bar.tsx";

function NothingFound({ filtered, project }: { filtered: boolean; project: string }): VNode {
  return (
    <Empty icon="search" title="Nothing found">
      <p>Prompts, replies, commands and their output are all searched. Try other words, or look wider.</p>
      {filtered && (
        <Link class="button" to={toView("timeline", { q: route.value.params.q })}>
          Clear the filters
        </Link>
      )}
      {project !== "all" && (
        <Link class="button" to={withParams({ project: "all" })}>
          Look in all projects
        </Link>
      )}
    </Empty>
  );
}

export function Timeline(): VNode {
  const { params } = useCell(route);
  const { project } = useContext(ProjectsContext);
  const { data, input, error, stale } = useAnswer("feed", { ...params, project, ...usePage() } as Input<"feed">);
  const arriving = useAnswer("arriving", { project }).data;
  const isAwaited = useCell(awaitingResults);
  useLayoutEffect(() => {
    if (!isAwaited || stale) return;
    focusItem(listItems()[0]);
    awaitingResults.set(false);
  });
  const filtered = FILTERS.some((filter) => params[filter]);
  const narrowed = filtered || Boolean(params.q?.trim());
  const busy = arriving && arriving.events.length + arriving.spooled > 0;
  const empty = narrowed ? <NothingFound {...{ filtered, project }} /> : !busy && <FirstSteps />;
  return (
    <section class="list" aria-label="Memories" aria-busy={stale} data-query={input?.q ?? ""}>
      <Filters project={project} />
      {busy && !narrowed && <Arriving {...arriving} />}
      {/* The filters are fields here, and not options. */}
      <Problem text={error?.replace(/(?<!\S)--(?=[a-z])/g, "") ?? data?.warning} />
      {data?.corrected && (
        <p class="corrected">
          Showing results for <strong>{data.corrected}</strong>
        </p>
      )}
      <CardList cards={data?.cards ?? []} searched={Boolean(input?.q?.trim())} />
      {!stale && (data?.more ? <More /> : data?.cards.length === 0 && empty)}
    </section>
  );
}

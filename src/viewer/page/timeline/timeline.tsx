import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { route } from "../route.ts";
import { ProjectsContext } from "../shell/projects.ts";
import { Arriving } from "./arriving.tsx";
import { FirstSteps, NothingFound } from "./empty.tsx";
import { CardList } from "./list.tsx";
import { SearchBar } from "./search-bar.tsx";
import type { ListQuery } from "./window.ts";

export function Timeline(): VNode {
  const { params } = useCell(route);
  const { project } = useContext(ProjectsContext);
  const arriving = useAnswer("arriving", { project }).data;
  const narrowed = Boolean(params.q?.trim()) || FILTERS.some((filter) => params[filter]);
  const busy = arriving && arriving.events.length + arriving.spooled > 0;
  return (
    <div class="page">
      <h1 class="unseen">Timeline</h1>
      <SearchBar />
      {busy && !narrowed && <Arriving {...arriving} />}
      <CardList
        name="feed"
        query={{ ...params, project } as ListQuery}
        empty={narrowed ? <NothingFound /> : busy ? null : <FirstSteps />}
      />
    </div>
  );
}

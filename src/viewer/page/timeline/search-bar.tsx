import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { go, route, withParams } from "../route.ts";
import { ProjectsContext } from "../shell/projects.ts";
import { FilterChips } from "./chips.tsx";
import { FilterForm } from "./filter-form.tsx";
import { cardElements, focusCard } from "./stepping.ts";

function leave(event: KeyboardEvent): void {
  if (event.isComposing) return;
  if (event.key === "Escape") (event.target as HTMLElement).blur();
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  focusCard(cardElements()[0]);
}

export function SearchBar(): VNode {
  const { q = "" } = useCell(route).params;
  const { project } = useContext(ProjectsContext);
  const facets = useAnswer("facets", { project }).data;
  const [filtering, setFiltering] = useState(false);
  const toggleFilters = (): void => {
    setFiltering(!filtering);
    scrollTo(0, 0);
  };
  return (
    <>
      <search class="search-bar">
        <label>
          <Icon name="search" />
          <input
            type="search"
            aria-label="Search"
            placeholder="Search decisions, fixes, commands…"
            autocomplete="off"
            spellcheck={false}
            value={q}
            // Only the first letter is a step in the history.
            onInput={({ currentTarget }) => go(withParams({ q: currentTarget.value }), q !== "")}
            onKeyDown={leave}
          />
          <kbd>/</kbd>
        </label>
        <Button label="Filters" icon="filter" pressed={filtering} onClick={toggleFilters} />
      </search>
      {filtering && <FilterForm facets={facets} />}
      <FilterChips types={facets?.type ?? []} />
    </>
  );
}

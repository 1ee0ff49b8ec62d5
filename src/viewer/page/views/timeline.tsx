/** Memories by time, or those that match what is typed in the search bar. */
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { plural } from "../../../core/text.ts";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { type Input, type Output, useAnswer } from "../api.ts";
import { cell } from "../cell.ts";
import { focusItem, listItems } from "../curate/selection.tsx";
import { clock } from "../format.ts";
import { Link } from "../parts/controls.tsx";
import { Icon } from "../parts/icon.tsx";
import { Empty, FirstSteps, Problem, Section } from "../parts/layout.tsx";
import { TypeIcon } from "../parts/memory.tsx";
import { More, readPage } from "../parts/more.tsx";
import { go, route, toTimeline, toView, withParams } from "../route.ts";
import { projects } from "../shell/projects.tsx";
import { CardList } from "./cards.tsx";
import { Filters } from "./filters.tsx";

/** The first result gets the focus, as soon as the list answers what was typed. */
const awaitingResults = cell(false);

function onKeyDown(event: KeyboardEvent): void {
  if (event.isComposing) return;
  if (event.key === "Escape") (event.target as HTMLElement).blur();
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  awaitingResults.set(route.value.view === "timeline");
}

/** It is above every view, so that typing goes on while the first letter opens the timeline. */
export function SearchBar(): VNode {
  const { q = "" } = route.value.params;
  return (
    <search class="search-bar">
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search"
        placeholder="Search decisions, fixes, commands…"
        autocomplete="off"
        spellcheck={false}
        value={q}
        // Only the first letter is a step in the history.
        onInput={({ currentTarget }) => go(toTimeline({ q: currentTarget.value }), q !== "")}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
    </search>
  );
}

/** What hooks have just reported, before it has become memories. */
function Arriving({ events, spooled }: Output<"arriving">): VNode {
  const sources = new Set(events.map(({ project, host }) => `${host} in ${project}`));
  return (
    <Section title="In progress" about={[...sources, "becomes memory when the turn ends"].join(" · ")}>
      <ul class="lines box">
        {events.map(({ id, type, line, time }) => (
          <li key={id} class="memory-line">
            <TypeIcon type={type} />
            <p class="line">{line}</p>
            <time>{clock(time)}</time>
          </li>
        ))}
        {spooled > 0 && <li class="memory-line">{plural(spooled, "event")} in the spool, until the next drain</li>}
      </ul>
    </Section>
  );
}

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
  const { params } = route.value;
  const { project } = projects;
  const { data, input, error, stale } = useAnswer("feed", { ...params, project, ...readPage() } as Input<"feed">);
  const arriving = useAnswer("arriving", { project }).data;
  useLayoutEffect(() => {
    if (!awaitingResults.value || stale) return;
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

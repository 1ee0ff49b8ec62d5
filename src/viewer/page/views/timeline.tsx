/** Memories by time, or those that match the search bar and the filters. */
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { plural } from "../../../core/text.ts";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { type Input, type Output, useAnswer } from "../api.ts";
import { focusItem, listItems } from "../curate/selection.tsx";
import { capitalise, clock, joinParts, nameType } from "../format.ts";
import { Button, Link, useFill } from "../parts/controls.tsx";
import { findIcon, Icon, type IconName } from "../parts/icon.tsx";
import { Empty, FirstSteps, Problem, type Row, Rows, Section } from "../parts/layout.tsx";
import { TypeIcon } from "../parts/memory.tsx";
import { More, readPage } from "../parts/more.tsx";
import { go, type Params, route, toTimeline, toView, withParams } from "../route.ts";
import { pageState, projects } from "../state.ts";
import { CardList } from "./cards.tsx";

const OFFERED_TYPES = 8;
/** The options of `mem search`, which take the same values here. */
const FIELDS = [...FILTERS, "order"] as const;
const EXAMPLES: Partial<Record<(typeof FIELDS)[number], string[]>> = {
  kind: ["observation", "summary", "passage"],
  file: ["src/**/*.ts"],
  since: ["7d", "yesterday"],
  until: ["2027-01-31"],
  order: ["newest", "oldest", "relevance"],
};

/** Set by Enter in the search bar: the first result gets the focus as soon as it arrives. */
const awaitingResults = pageState(false);

function onSearchKey(event: KeyboardEvent): void {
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
        onKeyDown={onSearchKey}
      />
      <kbd>/</kbd>
    </search>
  );
}

/** It applies on Enter or on leaving it, since half a date is an error. */
function FilterField({ name, value = "", known = [] }: { name: string; value?: string; known?: string[] }): VNode {
  const apply = ({ target }: Event): void => go(withParams({ [name]: (target as HTMLInputElement).value.trim() }));
  const example = known[0] && `e.g. ${known[0]}`;
  return (
    <label class="field">
      {capitalise(name)}
      <input ref={useFill(value)} list={`${name}-values`} placeholder={example} spellcheck={false} onChange={apply} />
      <datalist id={`${name}-values`}>
        {known.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </label>
  );
}

function Filters(): VNode {
  const { params } = route.value;
  const known = { ...EXAMPLES, ...useAnswer("facets", { project: projects.shown }).data };
  const [open, setOpen] = useState(false);
  const chosen = new Set(params.type?.match(/[^\s,]+/g));
  const types = [...new Set([...(known.type ?? []).slice(0, OFFERED_TYPES).sort(), ...chosen])];
  const toggle = (type: string): string => [...chosen.symmetricDifference(new Set([type]))].join();
  const chip = (label: string, icon: IconName, pressed: boolean, change: Params): VNode => (
    <Button key={label} label={label} icon={icon} pressed={pressed} onClick={() => go(withParams(change))} />
  );
  // Hidden while the form is open, because a chip that appeared would move the field that is being clicked.
  const others = FIELDS.filter((name) => name !== "type" && params[name] && !open);
  return (
    <>
      <div class="chips">
        <Button label="Filters" icon="filter" pressed={open} onClick={() => setOpen(!open)} />
        {types.map((type) => (
          <span key={type} data-type={type}>
            {chip(nameType(type), findIcon(type), chosen.has(type), { type: toggle(type) })}
          </span>
        ))}
        {others.map((name) => chip(`${name}: ${params[name]}`, "close", true, { [name]: "" }))}
      </div>
      <div class="filters box">
        {open && FIELDS.map((name) => <FilterField key={name} name={name} value={params[name]} known={known[name]} />)}
      </div>
    </>
  );
}

/** What hooks have just reported, before it has become memories. */
function Arriving({ events, spooled }: Output<"arriving">): VNode {
  const sources = new Set(events.map(({ source }) => source));
  const rows = events.map(
    ({ type, line, time }): Row => ({ start: <TypeIcon type={type} />, text: line, end: <time>{clock(time)}</time> }),
  );
  if (spooled > 0) rows.push({ text: `${plural(spooled, "event")} in the spool, until the next drain` });
  return (
    <Section title="In progress" about={joinParts(...sources, "becomes memory when the turn ends")}>
      <Rows look="brief" of={rows} />
    </Section>
  );
}

function NothingFound({ filtered }: { filtered: boolean }): VNode {
  const about = "Prompts, replies, commands and their output are all searched. Try other words, or look wider.";
  const [unfiltered, everywhere] = [toView("timeline", { q: route.value.params.q }), withParams({ project: "all" })];
  return (
    <Empty icon="search" title="Nothing found" about={about}>
      {filtered && <Link look="button" label="Clear the filters" to={unfiltered} />}
      {projects.shown !== "all" && <Link look="button" label="Look in all projects" to={everywhere} />}
    </Empty>
  );
}

export function Timeline(): VNode {
  const [{ params }, project] = [route.value, projects.shown];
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
  const empty = narrowed ? <NothingFound filtered={filtered} /> : !busy && <FirstSteps />;
  return (
    <section class="list" aria-label="Memories" aria-busy={stale} data-query={input?.q ?? ""}>
      <Filters />
      {busy && !narrowed && <Arriving {...arriving} />}
      {/* An error names a filter as an option, such as --since. Here it is a field. */}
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

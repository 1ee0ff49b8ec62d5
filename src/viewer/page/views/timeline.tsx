/** Memories as cards: by day and piece of work, or those that match the search bar and the filters. */
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Memory, OUTPUT_TYPES } from "../../../core/memory.ts";
import { plural } from "../../../core/text.ts";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { type ApiResult, type Input, useAnswer } from "../api.ts";
import { focusItem, itemProps, listItems, SelectBox } from "../curate/selection.tsx";
import { capitalise, clock, date, dateTime, dayHeading, formatType, joinParts, titleRepeatsText } from "../format.ts";
import { Branch, Button, Empty, FirstSteps, Link, More, Problem, Rows, Section, useFill } from "../parts/elements.tsx";
import { findIcon, Icon, type IconName } from "../parts/icon.tsx";
import { Files, Labels, renderFacts, Title, TypeIcon } from "../parts/memory.tsx";
import { labelField } from "../parts/popups.tsx";
import { Prose } from "../parts/text.tsx";
import { go, type Params, readPage, route, toMemory, toTimeline, toView, withParams } from "../route.ts";
import { pageState, projects } from "../state.ts";

type Card = ApiResult<"feed">["cards"][number];

const SHOWN_FACTS = 3;
const SHOWN_FILES = 3;

/** A search result (`searched`) shows what matched, and its own date and project, since no heading gives them. */
function MemoryCard({ card, searched }: { card: Card; searched: boolean }): VNode {
  const { memory, excerpt, matched } = card;
  const { id, kind, type, title, text, time, files, project } = memory;
  const facts = searched ? [] : renderFacts(memory).slice(-SHOWN_FACTS);
  const body = searched ? excerpt : kind !== "summary" && facts.length === 0 && text;
  // When the title repeats the text, only one is shown: the excerpt that matched a search, or else the title.
  const showsExcerpt = searched && Boolean(excerpt) && text !== title;
  const hasBody = body && body !== title && (!titleRepeatsText(memory) || showsExcerpt);
  const isCode = kind === "passage" && OUTPUT_TYPES.includes(type);
  const verbatim = isCode || memory.provenance === "user";
  return (
    <article class="card box" data-kind={kind} {...itemProps(memory)}>
      <TypeIcon type={type} />
      <header>
        <SelectBox id={id} />
        <Labels {...card} />
        {searched && projects.shown === "all" && <span>{project}</span>}
        <time title={dateTime(time)}>{searched ? date(time) : clock(time)}</time>
        <Link class="id" label={`#${id}`} to={toMemory(id)} />
      </header>
      {title && !(titleRepeatsText(memory) && showsExcerpt) && <Title memory={memory} matched={matched} />}
      <ul class="facts">{facts}</ul>
      {hasBody && <Prose as="p" look={isCode ? "excerpt code" : "excerpt"} text={body} {...{ matched, verbatim }} />}
      <Files files={files} most={SHOWN_FILES} />
    </article>
  );
}

/** The headings that start at a memory. They are siblings of the cards, so a new heading never rebuilds a card. */
function listHeadings(memory: Memory, before?: Memory): (VNode | false)[] {
  const { id, time, session, host, branch, project, author } = memory;
  const isNewDay = !before || date(before.time) !== date(time);
  const isNewWork = isNewDay || before.session !== session || before.project !== project || before.branch !== branch;
  return [
    isNewDay && (
      <h2 key={`day ${id}`} class="day">
        {dayHeading(time)} <span>{date(time)}</span>
      </h2>
    ),
    isNewWork && (
      <h3 key={`work ${id}`} class="divider">
        <strong>{project}</strong>
        {host ?? author ?? "Saved outside a session"}
        {branch && <Branch name={branch} />}
        {session && <Link label="Read the session" to={toView("sessions", { session })} />}
      </h3>
    ),
  ];
}

function renderCards(cards: Card[], searched: boolean): (VNode | false)[] {
  let before: Memory | undefined;
  return cards.flatMap((card) => {
    // A memory with no branch, such as a command, stays under the heading of the work around it.
    const branch = card.memory.branch ?? (before?.session === card.memory.session ? before.branch : null);
    const headings = searched ? [] : listHeadings({ ...card.memory, branch }, before);
    before = { ...card.memory, branch };
    return [...headings, <MemoryCard key={before.id} card={card} searched={searched} />];
  });
}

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

/** Rendered above every view, so that it keeps the focus when the first letter opens the timeline. */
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

/** The filter applies on Enter or when the focus leaves, since a half-typed date is an error. */
function FilterField({ name, value = "", known = [] }: { name: string; value?: string; known?: string[] }): VNode {
  const apply = ({ target }: Event): void => go(withParams({ [name]: (target as HTMLInputElement).value.trim() }));
  const example = known[0] && `e.g. ${known[0]}`;
  const input = <input ref={useFill(value)} list={name} placeholder={example} spellcheck={false} onChange={apply} />;
  const options = known.map((option) => <option key={option} value={option} />);
  return labelField(capitalise(name), input, <datalist id={name}>{options}</datalist>);
}

function Filters(): VNode {
  const { params } = route.value;
  const known = { ...EXAMPLES, ...useAnswer("facets", { project: projects.shown }).data };
  const [open, setOpen] = useState(false);
  const chosen = new Set(params.type?.match(/[^\s,]+/g));
  const types = [...new Set([...(known.type ?? []).slice(0, OFFERED_TYPES).sort(), ...chosen])];
  const toggle = (type: string): string => [...chosen.symmetricDifference(new Set([type]))].join();
  const chip = (label: string, icon: IconName, pressed: boolean, change: Params): VNode => (
    <Button key={label} label={label} icon={icon} aria-pressed={pressed} onClick={() => go(withParams(change))} />
  );
  // Hidden while the form is open, because a chip that appeared would move the field that is being clicked.
  const others = FIELDS.filter((name) => name !== "type" && params[name] && !open);
  return (
    <>
      <div class="chips">
        <Button label="Filters" icon="filter" aria-pressed={open} onClick={() => setOpen(!open)} />
        {types.map((type) => (
          <span key={type} data-type={type}>
            {chip(formatType(type), findIcon(type), chosen.has(type), { type: toggle(type) })}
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
function Arriving({ events, spooled }: ApiResult<"arriving">): VNode {
  const sources = new Set(events.map(({ source }) => source));
  const rows = events.map(({ type, text, time }) => ({ start: <TypeIcon type={type} />, text, end: clock(time) }));
  const inSpool = { text: `${plural(spooled, "event")} in the spool, until the next drain` };
  return (
    <Section title="In progress" about={joinParts(...sources, "becomes memory when the turn ends")}>
      <Rows look="brief" of={spooled > 0 ? [...rows, inSpool] : rows} />
    </Section>
  );
}

function NothingFound({ filtered }: { filtered: boolean }): VNode {
  const about = "Prompts, replies, commands and their output are all searched. Try other words, or look wider.";
  const [unfiltered, everywhere] = [toView("timeline", { q: route.value.params.q }), withParams({ project: "all" })];
  return (
    <Empty icon="search" title="Nothing found" about={about}>
      {filtered && <Link class="button" label="Clear the filters" to={unfiltered} />}
      {projects.shown !== "all" && <Link class="button" label="Look in all projects" to={everywhere} />}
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
      <div>{renderCards(data?.cards ?? [], Boolean(input?.q?.trim()))}</div>
      {!stale && (data?.more ? <More /> : data?.cards.length === 0 && empty)}
    </section>
  );
}

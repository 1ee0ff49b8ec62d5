/** Memories as cards, under headings for each day and piece of work. */
import type { VNode } from "preact";
import { isOutput, type Memory } from "../../../core/memory.ts";
import type { Output } from "../api.ts";
import { itemProps, SelectBox } from "../curate/selection.tsx";
import { clock, date, dateTime, nameDay, titleRepeatsText } from "../format.ts";
import { Link } from "../parts/controls.tsx";
import { Branch } from "../parts/layout.tsx";
import { Facts, Files, Labels, listFacts, Title, TypeIcon } from "../parts/memory.tsx";
import { Prose } from "../parts/text.tsx";
import { toMemory, toView } from "../route.ts";
import { projects } from "../state.ts";

type Card = Output<"feed">["cards"][number];

const SHOWN_FACTS = 3;
const SHOWN_FILES = 3;

/** A search result (`searched`) shows what matched. It has no headings above it, so it gives its own date and project. */
function MemoryCard({ card, searched }: { card: Card; searched: boolean }): VNode {
  const { memory, excerpt, matched } = card;
  const { id, kind, type, title, text, time, files, project } = memory;
  const facts = searched ? [] : listFacts(memory).slice(-SHOWN_FACTS);
  const body = searched ? excerpt : kind !== "summary" && facts.length === 0 && text;
  const showsExcerpt = searched && Boolean(excerpt) && text !== title;
  const isCode = kind === "passage" && isOutput(type);
  return (
    <article class="card box" data-kind={kind} {...itemProps(memory)}>
      <TypeIcon type={type} />
      <header>
        <SelectBox id={id} />
        <Labels {...card} />
        {searched && projects.shown === "all" && <span>{project}</span>}
        <time title={dateTime(time)}>{searched ? date(time) : clock(time)}</time>
        <Link look="id" label={`#${id}`} to={toMemory(id)} />
      </header>
      {title && !(titleRepeatsText(memory) && showsExcerpt) && <Title memory={memory} matched={matched} />}
      <Facts of={facts} />
      {body && body !== title && (!titleRepeatsText(memory) || showsExcerpt) && (
        <p class={isCode ? "excerpt code" : "excerpt"}>
          <Prose text={body} matched={matched} verbatim={isCode || memory.provenance === "user"} />
        </p>
      )}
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
        {nameDay(time)} <span>{date(time)}</span>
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

export function CardList({ cards, searched }: { cards: Card[]; searched: boolean }): VNode {
  let before: Memory | undefined;
  const rows = cards.flatMap((card) => {
    // What holds on any branch, such as a command, stays under the heading of the work around it.
    const branch = card.memory.branch ?? (before?.session === card.memory.session ? before.branch : null);
    const headings = searched ? [] : listHeadings({ ...card.memory, branch }, before);
    before = { ...card.memory, branch };
    return [...headings, <MemoryCard key={before.id} card={card} searched={searched} />];
  });
  return <div>{rows}</div>;
}

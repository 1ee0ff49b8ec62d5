/** Memories as cards, under headings for each day and piece of work. */
import type { VNode } from "preact";
import { isOutput, type Memory } from "../../../core/memory.ts";
import type { Card } from "../../calls/reading.ts";
import { itemProps, Pick } from "../curate/selection.tsx";
import { clock, date, moment, nameDay } from "../format.ts";
import { Link } from "../parts/controls.tsx";
import { Branch, Facts, Files, isOneText, Labels, listFacts, Title, TypeIcon } from "../parts/memory.tsx";
import { Prose } from "../parts/text.tsx";
import { toMemory, toView } from "../route.ts";
import { projects } from "../shell/projects.tsx";

const SHOWN_FACTS = 3;
const SHOWN_FILES = 3;

/** A card that was `searched` for shows what matched, and says where it is from, since no headings do. */
function MemoryCard({ card, searched }: { card: Card; searched: boolean }): VNode {
  const { memory, excerpt, matched } = card;
  const { id, kind, type, title, text, time, files, project } = memory;
  const facts = searched ? [] : listFacts(memory).slice(-SHOWN_FACTS);
  const body = searched ? excerpt : kind !== "summary" && facts.length === 0 && text;
  const isCut = searched && Boolean(excerpt) && text !== title;
  const isCode = kind === "passage" && isOutput(type);
  const isAmongOthers = projects.project === "all";
  return (
    <article class="card box" data-kind={kind} {...itemProps(memory)}>
      <TypeIcon type={type} />
      <header>
        <Pick id={id} />
        <Labels card={card} />
        {searched && isAmongOthers && <span>{project}</span>}
        <time title={moment(time)}>{searched ? date(time) : clock(time)}</time>
        <Link class="id" to={toMemory(id)}>
          #{id}
        </Link>
      </header>
      {title && !(isOneText(memory) && isCut) && <Title memory={memory} matched={matched} />}
      {facts.length > 0 && <Facts facts={facts} />}
      {body && body !== title && (!isOneText(memory) || isCut) && (
        <p class="excerpt" data-code={isCode}>
          <Prose text={body} matched={matched} verbatim={isCode || memory.provenance === "user"} />
        </p>
      )}
      <Files files={files} most={SHOWN_FILES} />
    </article>
  );
}

/** The headings that start at a memory. They stand beside the cards, not around them, so that no card is ever rebuilt. */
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
        {session && (
          <Link class="link" to={toView("sessions", { session })}>
            Read the session
          </Link>
        )}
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

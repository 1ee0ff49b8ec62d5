import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { dayOf } from "../../../core/time.ts";
import { useCell } from "../cell.ts";
import { date, dayName } from "../format.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Link } from "../parts/link.tsx";
import { Problem } from "../parts/notices.tsx";
import { route, toView } from "../route.ts";
import { MemoryCard } from "./card.tsx";
import { type ListName, type ListQuery, useWindow } from "./window.ts";

const SESSION_CHARS = 8;

function SessionHeading({ memory: { session, host, branch, project, author } }: { memory: Memory }): VNode {
  return (
    <h3 class="session">
      <strong>{project}</strong>
      <span>{host ?? author ?? "Saved outside a session"}</span>
      {branch && (
        <span class="branch">
          <Icon name="branch" />
          <span class="line">{branch}</span>
        </span>
      )}
      {session && (
        <Link class="id" title="Show only this session" to={toView("timeline", { session })}>
          {session.slice(0, SESSION_CHARS)}
        </Link>
      )}
    </h3>
  );
}

/** The headings that start at a memory. They stand beside the cards, not around them, so that no card is ever rebuilt. */
function headingsAt(memory: Memory, before?: Memory): (VNode | false)[] {
  const newDay = !before || dayOf(before.time) !== dayOf(memory.time);
  const newSession = newDay || before.sessionId !== memory.sessionId || before.projectId !== memory.projectId;
  return [
    newDay && (
      <h2 key={`day ${memory.id}`} class="day">
        {dayName(memory.time)} <span>{date(memory.time)}</span>
      </h2>
    ),
    newSession && <SessionHeading key={`session ${memory.id}`} memory={memory} />,
  ];
}

interface Props {
  name: ListName;
  query: ListQuery;
  empty: VNode | null;
}

export function CardList({ name, query, empty }: Props): VNode | null {
  const { data, input, error, stale, rewind } = useWindow(name, query);
  const open = useCell(route).memory;
  if (!data) return <Problem text={error} />;
  const warning = <Problem text={data.warning} />;
  if (data.cards.length === 0 && !rewind) {
    return (
      <>
        {warning}
        {!stale && empty}
      </>
    );
  }
  const answered: ListQuery = input ?? {};
  const searched = Boolean(answered.q?.trim());
  const dated = name === "feed" && !searched;
  return (
    <section class="list" aria-label="Memories" aria-busy={stale} data-dated={dated} data-query={answered.q}>
      {warning}
      {data.completion && (
        <p class="completion">
          Showing results for <strong>{data.completion}</strong>
        </p>
      )}
      {data.cards.flatMap((card, index) => [
        ...(dated ? headingsAt(card.memory, data.cards[index - 1]?.memory) : []),
        <MemoryCard
          key={card.memory.id}
          card={card}
          open={card.memory.id === open}
          searched={searched}
          origin={dated ? "time" : query.project === "all" ? "project" : "date"}
        />,
      ])}
      {rewind && (
        <div class="rewind">
          <Button label="Back to the top" icon="up" onClick={rewind} />
        </div>
      )}
    </section>
  );
}

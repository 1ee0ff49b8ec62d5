import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import type { Card } from "../../card.ts";
import { date, dayName } from "../format.ts";
import { Branch } from "../parts/labels.tsx";
import { Link } from "../parts/link.tsx";
import { toView } from "../route.ts";
import { MemoryCard } from "./card.tsx";

/** The headings that start at a memory. They stand beside the cards, not around them, so that no card is ever rebuilt. */
function listHeadings(memory: Memory, before?: Memory): (VNode | false)[] {
  const { id, time, session, host, branch, project, author } = memory;
  const isNewDay = !before || date(before.time) !== date(time);
  const isNewWork = isNewDay || before.session !== session || before.project !== project || before.branch !== branch;
  return [
    isNewDay && (
      <h2 key={`day ${id}`} class="day">
        {dayName(time)} <span>{date(time)}</span>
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

import type { VNode } from "preact";
import { plural } from "../../../core/text.ts";
import type { Output } from "../api.ts";
import { clock, moment } from "../format.ts";
import { TypeIcon } from "../parts/labels.tsx";

/** What hooks have just reported, before it has become memories. */
export function Arriving({ events, spooled }: Output<"arriving">): VNode {
  const sources = new Set(events.map(({ project, host }) => `${host} in ${project}`));
  return (
    <section class="arriving box" aria-label="In progress">
      <header>
        <h2 class="connection" data-tone="accent">
          In progress
        </h2>
        <span class="line">{[...sources].join(", ")}</span>
        <span>Becomes memory when the turn ends</span>
      </header>
      <ul class="rows">
        {events.map(({ id, type, line, failed, time }) => (
          <li key={id} class="row">
            <TypeIcon type={type} />
            <span class="line" data-code={["run", "edit", "read"].includes(type)}>
              {line}
            </span>
            {failed && (
              <span class="badge" data-tone="fail">
                Failed
              </span>
            )}
            <time title={moment(time)}>{clock(time)}</time>
          </li>
        ))}
        {spooled > 0 && <li class="row">{plural(spooled, "event")} in the spool, until the next drain</li>}
      </ul>
    </section>
  );
}

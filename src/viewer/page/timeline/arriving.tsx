import type { VNode } from "preact";
import { plural } from "../../../core/text.ts";
import type { Output } from "../api.ts";
import { clock } from "../format.ts";
import { Section } from "../parts/heading.tsx";
import { TypeIcon } from "../parts/labels.tsx";

/** What hooks have just reported, before it has become memories. */
export function Arriving({ events, spooled }: Output<"arriving">): VNode {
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

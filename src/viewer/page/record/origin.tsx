import type { ComponentChildren, VNode } from "preact";
import type { Memory, Provenance } from "../../../core/memory.ts";
import { plural } from "../../../core/text.ts";
import { moment } from "../format.ts";
import { Link } from "../parts/link.tsx";
import { type Params, toView, type View } from "../route.ts";

const SOURCES: Record<Provenance, string> = {
  user: "Your own words",
  agent: "What the agent said",
  tool: "A tool's input or output",
  teammate: "A teammate",
};

const OBSERVERS = new Map([
  ["builtin", "The built-in observer"],
  ["manual", "Saved as a note"],
]);

/** Where a memory is from. What the timeline can be filtered by is a link. */
export function Origin({ memory }: { memory: Memory }): VNode {
  const { project, projectId, host, session, branch, concepts, provenance, author, observer, spentTokens } = memory;
  const link = (text: string, filter: Params, view: View = "timeline"): VNode => (
    <Link key={text} class="link" to={toView(view, { project: `@${projectId}`, ...filter })}>
      {text}
    </Link>
  );
  const rows: Record<string, ComponentChildren> = {
    When: moment(memory.time),
    Project: link(project, {}),
    Host: host && link(host, { host }),
    Session: session && link(session, { session }, "sessions"),
    Branch: branch && link(branch, { branch }),
    Concepts: concepts.length > 0 && concepts.map((concept) => link(concept, { concept })),
    Ended: memory.reason,
    "Rests on": author ?? SOURCES[provenance],
    "Made by": (OBSERVERS.get(observer) ?? observer) + (spentTokens > 0 ? `, for ${plural(spentTokens, "token")}` : ""),
  };
  const known = Object.entries(rows).filter(([, value]) => value);
  return (
    <ul class="facts">
      {known.map(([label, value]) => (
        <li key={label} data-label={label}>
          <p>{value}</p>
        </li>
      ))}
    </ul>
  );
}

/** One memory in full. */
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Memory, Provenance } from "../../../core/memory.ts";
import { plural } from "../../../core/text.ts";
import { type Output, useAnswer } from "../api.ts";
import { Actions } from "../curate/actions.tsx";
import { findItem, focusItem, panelShows } from "../curate/selection.tsx";
import { moment } from "../format.ts";
import { Button, Link } from "../parts/controls.tsx";
import { Problem, Section } from "../parts/layout.tsx";
import { Lines } from "../parts/line.tsx";
import { Facts, Files, isOneText, Labels, listFacts, Title } from "../parts/memory.tsx";
import { Prose } from "../parts/text.tsx";
import { go, type Params, toMemory, toView, type View } from "../route.ts";
import { Diff, Turn } from "./turn.tsx";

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
function Origin({ memory }: { memory: Memory }): VNode {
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

function Statement({ memory }: { memory: Memory }): VNode {
  const { kind, type, title, text } = memory;
  if (kind === "passage") return <div class="tool">{type === "edit" ? <Diff text={text} /> : <pre>{text}</pre>}</div>;
  return (
    <>
      <Title memory={memory} />
      {kind === "observation" && text && text !== title && !isOneText(memory) && (
        <p class="prose">
          <Prose text={text} verbatim={memory.provenance === "user"} />
        </p>
      )}
      <Facts facts={listFacts(memory)} />
    </>
  );
}

function FullRecord({ record }: { record: Output<"record"> }): VNode {
  const { memory, evidence, predecessors, successor, around } = record;
  const sections: [title: string, content: ComponentChildren][] = Object.entries({
    "Superseded by": successor && <Lines of={[successor]} plain />,
    Supersedes: predecessors.length > 0 && <Lines of={predecessors} plain />,
    Evidence: evidence.length > 0 && evidence.map((turn) => <Turn key={turn.id} {...turn} />),
    Origin: <Origin memory={memory} />,
    "Before and after": around.length > 1 && <Lines of={around} plain />,
  });
  return (
    <div class="record">
      <div class="statement">
        <Labels card={record} />
        <Statement memory={memory} />
        <Files files={memory.files} />
      </div>
      {sections.map(([title, children]) => children && <Section key={title} {...{ title, children }} />)}
    </div>
  );
}

/** One memory in full, beside the view that it was opened from. It takes the focus, and gives it back to its item. */
export function RecordPanel({ id }: { id: number }): VNode {
  const { data, error, stale } = useAnswer("record", { id });
  const memory = stale ? undefined : data?.memory;
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    findItem(id)?.scrollIntoView({ block: "nearest" });
    panel.current?.focus();
    panel.current?.scrollTo(0, 0);
    return () => {
      panelShows.memory = undefined;
      // By then the list has its full width again.
      queueMicrotask(() => panel.current?.isConnected || focusItem(findItem(id)));
    };
  }, [id]);
  useLayoutEffect(() => {
    panelShows.memory = memory;
  });
  return (
    <aside ref={panel} class="panel" aria-label={`Memory #${id}`} tabIndex={-1}>
      <header>
        <span class="id">#{id}</span>
        <Actions memories={memory ? [memory] : []} />
        <Button label="Close" icon="close" look="icon" onClick={() => go(toMemory())} />
      </header>
      <Problem text={error} />
      {data && <FullRecord key={data.memory.id} record={data} />}
    </aside>
  );
}

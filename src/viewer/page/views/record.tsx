/** One memory in full, in a panel beside the view that it was opened from. */
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Memory, Provenance } from "../../../core/memory.ts";
import { plural } from "../../../core/text.ts";
import { type ApiResult, useAnswer } from "../api.ts";
import { Actions } from "../curate/actions.tsx";
import { findItem, focusItem, renderedMemories } from "../curate/selection.tsx";
import { dateTime, titleRepeatsText } from "../format.ts";
import { Button, Link, Problem, Section } from "../parts/elements.tsx";
import { Files, Labels, Lines, renderFact, renderFacts, Title } from "../parts/memory.tsx";
import { Prose } from "../parts/text.tsx";
import { go, type Params, toMemory, toView, type View } from "../route.ts";
import { Diff, renderTurn } from "./sessions.tsx";

const SOURCES: Record<Provenance, string> = {
  user: "Your own words",
  agent: "What the agent said",
  tool: "A tool's input or output",
  teammate: "A teammate",
};

const OBSERVERS: Record<string, string> = { builtin: "The built-in observer", manual: "Saved as a note" };

/** Where a memory is from. What the timeline can be filtered by is a link. */
function renderOrigin(memory: Memory): VNode {
  const { project, projectId, host, session, branch, concepts, provenance, author, observer, spentTokens } = memory;
  const link = (text: string, filter: Params, view: View = "timeline"): VNode => (
    <Link key={text} label={text} to={toView(view, { project: `@${projectId}`, ...filter })} />
  );
  const rows: Record<string, ComponentChildren> = {
    When: dateTime(memory.time),
    Project: link(project, {}),
    Host: host && link(host, { host }),
    Session: session && link(session, { session }, "sessions"),
    Branch: branch && link(branch, { branch }),
    Concepts: concepts.length > 0 && concepts.map((concept) => link(concept, { concept })),
    Ended: memory.reason,
    "Rests on": author ?? SOURCES[provenance],
    "Made by": (OBSERVERS[observer] ?? observer) + (spentTokens > 0 ? `, for ${plural(spentTokens, "token")}` : ""),
  };
  const known = Object.entries(rows).filter(([, value]) => value);
  return <ul class="facts">{known.map(([label, value]) => renderFact(label, <p>{value}</p>))}</ul>;
}

function FullRecord(record: ApiResult<"record">): VNode {
  const { memory, evidence, predecessors, successor, around } = record;
  const { id, kind, type, title, text, provenance, files } = memory;
  const hasDetails = kind === "observation" && text && text !== title && !titleRepeatsText(memory);
  const passage = <div class="tool">{type === "edit" ? <Diff text={text} /> : <pre>{text}</pre>}</div>;
  renderedMemories.set(id, memory);
  return (
    <div class="record">
      <div class="statement">
        <Labels {...record} />
        {kind === "passage" ? passage : <Title memory={memory} />}
        {hasDetails && <Prose as="p" look="prose" text={text} verbatim={provenance === "user"} />}
        <ul class="facts">{renderFacts(memory)}</ul>
        <Files files={files} />
      </div>
      <Section title="Superseded by">{successor && <Lines of={[successor]} readOnly />}</Section>
      <Section title="Supersedes">{predecessors.length > 0 && <Lines of={predecessors} readOnly />}</Section>
      <Section title="Evidence">{evidence.length > 0 && evidence.map(renderTurn)}</Section>
      <Section title="Origin">{renderOrigin(memory)}</Section>
      <Section title="Before and after">{around.length > 1 && <Lines of={around} readOnly />}</Section>
    </div>
  );
}

/** The panel takes the focus, and on closing gives it back to the memory's item. */
export function RecordPanel({ id }: { id: number }): VNode {
  const { data, error, stale } = useAnswer("record", { id });
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    findItem(id)?.scrollIntoView({ block: "nearest" });
    panel.current?.focus();
    panel.current?.scrollTo(0, 0);
    // The microtask waits until the panel is gone and the list has its full width again.
    return () => queueMicrotask(() => panel.current?.isConnected || focusItem(findItem(id)));
  }, [id]);
  return (
    <aside ref={panel} class="panel" aria-label={`Memory #${id}`} tabIndex={-1}>
      <header>
        <span class="id">#{id}</span>
        <Actions memories={data && !stale ? [data.memory] : []} />
        <Button label="Close" icon="close" look="icon" onClick={() => go(toMemory())} />
      </header>
      <Problem text={error} />
      {data && <FullRecord key={data.memory.id} {...data} />}
    </aside>
  );
}

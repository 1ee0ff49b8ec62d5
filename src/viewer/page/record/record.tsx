import type { ComponentChildren, VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import type { Output } from "../api.ts";
import { Diff } from "../parts/diff.tsx";
import { Facts } from "../parts/facts.tsx";
import { Files, Labels } from "../parts/labels.tsx";
import { MemoryRows } from "../parts/memory-rows.tsx";
import { SummaryParts } from "../parts/summary.tsx";
import { Prose } from "../parts/text.tsx";
import { Title } from "../parts/title.tsx";
import { Evidence } from "./evidence.tsx";
import { Folded } from "./folded.tsx";
import { Origin } from "./origin.tsx";

function Section({
  title,
  shown,
  children,
}: {
  title: string;
  shown: unknown;
  children: ComponentChildren;
}): VNode | null {
  if (!shown) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function Statement({ memory }: { memory: Memory }): VNode {
  const { kind, title, text, facts } = memory;
  if (kind === "passage" && memory.type === "edit") {
    return (
      <Folded class="tool" kind="edit" text={text}>
        <Diff text={text} />
      </Folded>
    );
  }
  if (kind === "passage") return <pre>{text}</pre>;
  return (
    <>
      <Title memory={memory} />
      {kind === "summary" && <SummaryParts text={text} title={title} />}
      {kind === "observation" && text && text !== title && (
        <p class="prose">
          <Prose text={text} blocks />
        </p>
      )}
      {facts.length > 0 && <Facts facts={facts} folding />}
    </>
  );
}

export function Record({ record }: { record: Output<"record"> }): VNode {
  const { memory, evidence, predecessors, successor, around } = record;
  return (
    <div class="record">
      <div class="statement">
        <Labels card={record} />
        <Statement memory={memory} />
        <Files files={memory.files} />
      </div>
      <Section title="Superseded by" shown={successor}>
        <MemoryRows memories={successor ? [successor] : []} />
      </Section>
      <Section title="Supersedes" shown={predecessors.length}>
        <MemoryRows memories={predecessors} />
      </Section>
      <Section title="Evidence" shown={evidence.length}>
        <Evidence events={evidence} />
      </Section>
      <Section title="Origin" shown>
        <Origin memory={memory} />
      </Section>
      <Section title="Before and after" shown={around.length > 1}>
        <MemoryRows memories={around} current={memory.id} />
      </Section>
    </div>
  );
}

import type { ComponentChildren, VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import type { Output } from "../api.ts";
import { Diff } from "../parts/diff.tsx";
import { Section } from "../parts/heading.tsx";
import { Files, isOneText, Labels } from "../parts/labels.tsx";
import { Lines } from "../parts/line.tsx";
import { Facts, listFacts, Title } from "../parts/statement.tsx";
import { Prose } from "../parts/text.tsx";
import { Turn } from "../sessions/turn.tsx";
import { Origin } from "./origin.tsx";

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

export function Record({ record }: { record: Output<"record"> }): VNode {
  const { memory, evidence, predecessors, successor, around } = record;
  const sections: [title: string, content: ComponentChildren][] = Object.entries({
    "Superseded by": successor && <Lines memories={[successor]} plain />,
    Supersedes: predecessors.length > 0 && <Lines memories={predecessors} plain />,
    Evidence: evidence.length > 0 && evidence.map((turn) => <Turn key={turn.id} {...turn} />),
    Origin: <Origin memory={memory} />,
    "Before and after": around.length > 1 && <Lines memories={around} plain />,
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

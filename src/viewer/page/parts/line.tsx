/** A memory as a line of a list, wherever it is not a card. */
import type { ComponentChildren, VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { clip } from "../../../core/text.ts";
import { Actions, isProposal } from "../curate/actions.tsx";
import { Editor, editing } from "../curate/edit.tsx";
import { itemProps, Pick } from "../curate/selection.tsx";
import { toMemory } from "../route.ts";
import { Link } from "./controls.tsx";
import { Badges, isOneText } from "./memory.tsx";
import { Prose } from "./text.tsx";

const LINE_CHARS = 300;

interface Props {
  memory: Memory;
  /** In place of the memory's own first words. */
  text?: string;
  /** What follows the text. */
  note?: ComponentChildren;
}

function Line({ memory, text, note, plain }: Props & { plain?: boolean }): VNode {
  const { id, kind, title } = memory;
  const isEdited = editing.value === id && !plain;
  const own = kind === "passage" || isOneText(memory) ? memory.text : title;
  return (
    <li class="memory-line" data-proposal={isProposal(memory)} {...itemProps(memory)}>
      {!plain && <Pick id={id} />}
      {isEdited ? (
        <Editor memory={memory} />
      ) : (
        <p>
          <Prose text={text ?? clip(own, LINE_CHARS)} verbatim={memory.provenance === "user" || kind === "passage"} />{" "}
          <Badges memory={memory} /> {note}
          {isProposal(memory) && memory.author && <small>From {memory.author}</small>}
        </p>
      )}
      {!plain && !isEdited && <Actions memories={[memory]} look="icon" />}
      <Link class="id" to={toMemory(id)}>
        #{id}
      </Link>
    </li>
  );
}

/** Lines that are `plain` can only be read and opened. */
export function Lines({ of, plain }: { of: (Props | Memory)[]; plain?: boolean }): VNode {
  const lines = of.map((each) => ("memory" in each ? each : { memory: each }));
  return (
    <ul class="lines box">
      {lines.map(({ memory, text, note }: Props, index) => (
        // Only a summary has two lines, one after the other.
        <Line
          key={lines[index - 1]?.memory.id === memory.id ? -memory.id : memory.id}
          {...{ memory, text, note, plain }}
        />
      ))}
    </ul>
  );
}

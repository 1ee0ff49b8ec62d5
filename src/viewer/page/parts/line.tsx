/** A memory as a line of a list, wherever it is not a card. */
import type { ComponentChildren, VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { clip } from "../../../core/text.ts";
import { useCell } from "../cell.ts";
import { Actions, isProposal } from "../curate/actions.tsx";
import { Editor, editing } from "../curate/edit.tsx";
import { itemProps, Pick } from "../curate/selection.tsx";
import { route, toMemory } from "../route.ts";
import { Badges, isOneText } from "./labels.tsx";
import { Link } from "./link.tsx";
import { Prose } from "./text.tsx";

const LINE_CHARS = 300;

interface Props {
  memory: Memory;
  /** In place of the memory's own first words. */
  text?: string;
  /** It can only be read and opened. */
  plain?: boolean;
  children?: ComponentChildren;
}

export function Line({ memory, text, plain, children }: Props): VNode {
  useCell(route);
  const { id, kind, title } = memory;
  const isEdited = useCell(editing) === id && !plain;
  const own = kind === "passage" || isOneText(memory) ? memory.text : title;
  return (
    <li class="memory-line" data-proposal={isProposal(memory)} {...itemProps(memory)}>
      {!plain && <Pick id={id} />}
      {isEdited ? (
        <Editor memory={memory} />
      ) : (
        <p>
          <Prose text={text ?? clip(own, LINE_CHARS)} verbatim={memory.provenance === "user" || kind === "passage"} />{" "}
          <Badges memory={memory} /> {children}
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

export function Lines({ memories, plain }: { memories: Memory[]; plain?: boolean }): VNode {
  return (
    <ul class="lines box">
      {memories.map((memory) => (
        <Line key={memory.id} memory={memory} plain={plain} />
      ))}
    </ul>
  );
}

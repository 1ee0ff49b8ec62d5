import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { clip, oneLine } from "../../../core/text.ts";
import { toMemory } from "../route.ts";
import { gist, TypeIcon } from "./labels.tsx";
import { Link } from "./link.tsx";
import { Prose } from "./text.tsx";

const ROW_CHARS = 240;

interface Props {
  memories: Memory[];
  current?: number;
  /** Rows that do not lead anywhere. */
  plain?: boolean;
}

/** Memories on one line each. */
export function MemoryRows({ memories, current, plain }: Props): VNode {
  return (
    <ul class="rows">
      {memories.map((memory) => {
        const content = (
          <>
            <TypeIcon type={memory.type} />
            <span class="line">
              <Prose text={clip(oneLine(gist(memory)), ROW_CHARS)} />
            </span>
            <span class="id">#{memory.id}</span>
          </>
        );
        return (
          <li key={memory.id}>
            {plain ? (
              <div class="row">{content}</div>
            ) : (
              <Link class="row" to={toMemory(memory.id)} current={memory.id === current}>
                {content}
              </Link>
            )}
          </li>
        );
      })}
    </ul>
  );
}

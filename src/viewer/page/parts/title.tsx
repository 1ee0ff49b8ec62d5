import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { Marked, Prose } from "./text.tsx";

/** An outcome's title is `what was asked → how it ended`, and the second half is the news. */
export function Title({ memory: { kind, role, title }, matched }: { memory: Memory; matched?: string[] }): VNode {
  const [, asked, ending] = (role === "outcome" && /^(.+?) → (.+)$/.exec(title)) || [];
  const Text = kind === "passage" ? Marked : Prose;
  return (
    <hgroup class="title">
      {asked && (
        <p>
          <Prose text={asked} matched={matched} />
        </p>
      )}
      <h4>
        <Text text={ending ?? title} matched={matched} />
      </h4>
    </hgroup>
  );
}

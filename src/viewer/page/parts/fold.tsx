import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

interface Props {
  summary: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}

/** Its content is drawn, and so fetched, only while it is open. A session has thousands of these. */
export function Fold({ summary, open = false, children }: Props): VNode {
  const [isOpen, setOpen] = useState(open);
  return (
    <details class="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="line">{summary}</summary>
      {isOpen && children}
    </details>
  );
}

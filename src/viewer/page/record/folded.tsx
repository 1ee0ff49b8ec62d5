import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

const SHORT_ROWS = 16;
const ROW_CHARS = 70;

interface Props {
  class: string;
  kind: string;
  /** What the children show, by which their length is judged. */
  text: string;
  children: ComponentChildren;
}

/** A box that shows only the start of something long, until it is asked for the rest. */
export function Folded({ class: name, kind, text, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  const rows = text.split("\n").reduce((sum, line) => sum + Math.ceil((line.length || 1) / ROW_CHARS), 0);
  const long = rows > SHORT_ROWS;
  return (
    <div class={`folded ${name}`} data-kind={kind}>
      <div data-folded={long && !open}>{children}</div>
      {long && (
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}

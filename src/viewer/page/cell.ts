/** Values that outlive a drawing of the page. */
import { useState } from "preact/hooks";

let redraw: ((fresh: object) => void) | undefined;

/** A value that belongs to the whole page, which is drawn again when it changes. */
export function cell<Value>(initial: Value): { value: Value; set(value: Value): void } {
  return {
    value: initial,
    set(value) {
      if (value === this.value) return;
      this.value = value;
      redraw?.({});
    },
  };
}

/** For the page's root component. */
export function useCells(): void {
  redraw = useState({})[1];
}

/** What is typed in a field, which gives way whenever the value behind the field changes. */
export function useDraft(value: string): [draft: string, setDraft: (draft: string) => void] {
  const [typed, setTyped] = useState({ over: value, draft: value });
  if (typed.over !== value) setTyped({ over: value, draft: value });
  return [typed.over === value ? typed.draft : value, (draft) => setTyped({ over: value, draft })];
}

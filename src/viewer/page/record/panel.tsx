import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAnswer } from "../api.ts";
import { Button } from "../parts/button.tsx";
import { Problem } from "../parts/notices.tsx";
import { go, toMemory } from "../route.ts";
import { cardElement, focusCard } from "../timeline/stepping.ts";
import { editMemory, forgetMemory, openMemory, togglePin } from "./actions.tsx";
import { Record } from "./record.tsx";

/** One memory in full, beside the view that it was opened from. It takes the focus, and gives it back to its card. */
export function RecordPanel({ id }: { id: number }): VNode {
  const { data, error, stale } = useAnswer("record", { id });
  const memory = data?.memory;
  const panel = useRef<HTMLElement>(null);
  const shown = useRef(id);
  shown.current = id;
  useLayoutEffect(() => {
    cardElement(id)?.scrollIntoView({ block: "nearest" });
    panel.current?.focus();
    return () => {
      openMemory.set(undefined);
      // By then the list has its full width again.
      queueMicrotask(() => focusCard(cardElement(shown.current)));
    };
  }, []);
  useLayoutEffect(() => openMemory.set(stale ? undefined : memory));
  useLayoutEffect(() => panel.current?.scrollTo(0, 0), [memory?.id]);
  return (
    <aside ref={panel} class="panel" aria-label={`Memory #${id}`} tabIndex={-1}>
      <header>
        <span class="id">#{memory?.id ?? id}</span>
        {memory && (
          <>
            <Button
              label={memory.pinned ? "Unpin" : "Pin"}
              icon="pinned"
              look="quiet"
              onClick={() => togglePin(memory)}
            />
            <Button
              label={memory.kind === "passage" ? "Correct" : "Edit"}
              icon="edit"
              look="quiet"
              onClick={() => editMemory(memory)}
            />
            <Button label="Forget" icon="forget" look="quiet" onClick={() => forgetMemory(memory)} />
          </>
        )}
        <Button label="Close" icon="close" look="icon" onClick={() => go(toMemory())} />
      </header>
      <Problem text={error} />
      {data && <Record key={data.memory.id} record={data} />}
    </aside>
  );
}

import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAnswer } from "../api.ts";
import { Actions } from "../curate/actions.tsx";
import { findItem, focusItem, openMemory } from "../curate/selection.tsx";
import { Button } from "../parts/button.tsx";
import { Problem } from "../parts/notices.tsx";
import { go, toMemory } from "../route.ts";
import { Record } from "./record.tsx";

/** One memory in full, beside the view that it was opened from. It takes the focus, and gives it back to its item. */
export function RecordPanel({ id }: { id: number }): VNode {
  const { data, error, stale } = useAnswer("record", { id });
  const memory = stale ? undefined : data?.memory;
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    findItem(id)?.scrollIntoView({ block: "nearest" });
    panel.current?.focus();
    panel.current?.scrollTo(0, 0);
    return () => {
      openMemory.set(undefined);
      // By then the list has its full width again.
      queueMicrotask(() => panel.current?.isConnected || focusItem(findItem(id)));
    };
  }, [id]);
  useLayoutEffect(() => openMemory.set(memory));
  return (
    <aside ref={panel} class="panel" aria-label={`Memory #${id}`} tabIndex={-1}>
      <header>
        <span class="id">#{id}</span>
        <Actions memories={memory ? [memory] : []} />
        <Button label="Close" icon="close" look="icon" onClick={() => go(toMemory())} />
      </header>
      <Problem text={error} />
      {data && <Record key={data.memory.id} record={data} />}
    </aside>
  );
}

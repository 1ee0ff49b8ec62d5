import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Memory } from "../../../core/memory.ts";
import { plural } from "../../../core/text.ts";
import { act, useAnswer } from "../api.ts";
import { Dialog } from "../parts/dialog.tsx";
import { MemoryRows } from "../parts/memory-rows.tsx";
import { Problem } from "../parts/notices.tsx";
import { say } from "../parts/toast.tsx";
import { go, toMemory } from "../route.ts";

export function ForgetDialog({ memory }: { memory: Memory }): VNode {
  const { id } = memory;
  // The list must not change under the reader's eyes, so it is asked for again only after a refusal.
  const [refusals, setRefusals] = useState(0);
  const { data, error, stale } = useAnswer("previewForget", { id }, refusals);
  const { memories = 0, events = 0, sessions = 0 } = data?.counts ?? {};
  const amount = plural(memories, "memory", "memories") + (events > 0 ? ` and ${plural(events, "event")}` : "");
  const unlisted = memories - 1 - (data?.others.length ?? 0);

  async function forget(): Promise<void> {
    await act("forget", { id, seal: data?.seal ?? "" }).catch((refusal) => {
      setRefusals(refusals + 1);
      throw refusal;
    });
    go(toMemory(), true);
    say(`Forgot ${amount}`);
  }

  return (
    <Dialog
      title={`Forget #${id}?`}
      action={{ label: "Forget for good", danger: true, disabled: stale || !data, run: forget }}
    >
      <Problem text={error} />
      {stale && <p>Finding what would go with it…</p>}
      {data && !stale && (
        <>
          <p>
            This deletes <strong>{amount}</strong>
            {sessions > 0 && ", a whole session"}.{" "}
            {events > 0 && "A memory goes with the events it came from, and with all else that was made from them. "}
            It cannot be undone, and no import or sync brings it back.
          </p>
          <MemoryRows plain memories={[memory, ...data.others]} />
          {unlisted > 0 && <p>And {plural(unlisted, "more memory", "more memories")}.</p>}
        </>
      )}
    </Dialog>
  );
}

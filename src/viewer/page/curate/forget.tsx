import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { plural } from "../../../core/text.ts";
import { act, useAnswer } from "../api.ts";
import { Dialog, type ReadField } from "../parts/dialog.tsx";
import { Problem } from "../parts/notices.tsx";
import { say, undoSteps } from "../parts/toast.tsx";
import { go, route, toMemory } from "../route.ts";
import { selection } from "./selection.tsx";

export const nameMemories = (memories: Memory[]): string =>
  memories.length === 1 ? `#${memories[0]?.id}` : plural(memories.length, "memory", "memories");

function Quoted({ memories }: { memories: Memory[] }): VNode {
  return (
    <ul class="lines box">
      {memories.map(({ id, kind, title, text }) => (
        <li key={id} class="memory-line">
          <p class="line">{kind === "passage" ? text : title}</p>
          <span class="id">#{id}</span>
        </li>
      ))}
    </ul>
  );
}

export function ForgetDialog({ memories }: { memories: Memory[] }): VNode {
  const { data: quoting = [], error, stale } = useAnswer("quoting", { ids: memories.map(({ id }) => id) }, 0);

  async function forget(read: ReadField): Promise<void> {
    const all = read("quoting") ? [...memories, ...quoting] : memories;
    await act("forget", { ids: all.map(({ id }) => id) });
    if (all.some(({ id }) => id === route.value.memory)) go(toMemory(), true);
    selection.set([]);
    undoSteps.length = 0;
    say(`Forgot ${nameMemories(all)}`);
  }

  const action = { label: "Forget for good", danger: true, disabled: stale, run: forget };
  return (
    <Dialog title={`Forget ${nameMemories(memories)}?`} action={action}>
      <p>
        The words are also removed from the events and passages that they came from. This cannot be undone, and no
        import or sync brings them back. To only stop telling a memory, retire it.
      </p>
      <Quoted memories={memories} />
      {quoting.length > 0 && (
        <label class="option">
          <input type="checkbox" name="quoting" class="switch" />
          Also forget these, which would still quote the words
        </label>
      )}
      <Quoted memories={quoting} />
      <Problem text={error} />
    </Dialog>
  );
}

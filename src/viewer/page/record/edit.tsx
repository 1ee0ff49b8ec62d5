import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { act } from "../api.ts";
import { Dialog } from "../parts/dialog.tsx";
import { say } from "../parts/toast.tsx";
import { TypeField } from "./type-field.tsx";

export function EditDialog({ memory: { id, kind, type, title, text, facts } }: { memory: Memory }): VNode {
  async function save(field: (name: string) => string): Promise<void> {
    const changes = { type: field("type"), title: field("title"), text: field("text") };
    // A fact may have several lines, and stays one fact unless the facts are edited.
    const edited = kind === "observation" && field("facts") !== facts.join("\n");
    await act("edit", { id, ...changes, facts: edited ? field("facts").split("\n") : undefined });
    say(`Saved #${id}`);
  }

  return (
    <Dialog title={`Edit #${id}`} action={{ label: "Save", run: save }}>
      <p>No observer rewrites a memory that you have edited.</p>
      <label class="field">
        Title
        <textarea name="title" rows={2} required autofocus defaultValue={title} />
      </label>
      <label class="field">
        Details
        <textarea name="text" rows={4} defaultValue={text} />
      </label>
      {kind === "observation" && (
        <>
          <label class="field">
            Facts, one on each line
            <textarea name="facts" rows={4} defaultValue={facts.join("\n")} />
          </label>
          <TypeField initial={type} />
        </>
      )}
    </Dialog>
  );
}

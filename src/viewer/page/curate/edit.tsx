/** Adding a note, and editing a memory in its line or in a dialog. */
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { CODE_TYPES, type Memory, TITLE_CHARS } from "../../../core/memory.ts";
import { parseSummary, summaryContent } from "../../../core/summary.ts";
import { clip, oneLine } from "../../../core/text.ts";
import { act, type Input } from "../api.ts";
import { formatRole, formatType, titleRepeatsText } from "../format.ts";
import { Select, useFill } from "../parts/elements.tsx";
import { Dialog, dialog, type Fields, Form, labelField, Switch, showToast } from "../parts/popups.tsx";
import { go, mayDiscard, route, toMemory } from "../route.ts";
import { listProjectOptions, pageState, pickOneProject, projects } from "../state.ts";
import { findItem, focusItem } from "./selection.tsx";

const ROLES = ["note", "rule", "todo", "gotcha", "decision"] as const;
const NOTE_HINT = "Later sessions are told this in your own words. Secrets in it are removed.";
const CORRECTION_HINT = "A passage is kept word for word. Your note takes its place, and it stays as history.";

function NoteDialog({ replaces }: { replaces?: Memory }): VNode {
  const fillProject = useFill(replaces ? `@${replaces.projectId}` : (pickOneProject() ?? ""));
  const projectOptions = listProjectOptions();
  if (projects.unrecorded !== null) projectOptions.push(["", projects.unrecorded]);

  async function submit({ text = "", role, pinned, project }: Fields): Promise<void> {
    const kind = replaces ? { replaces: replaces.id } : { role: role as (typeof ROLES)[number] };
    const { id, message } = await act("add", { ...kind, text, pinned: Boolean(pinned), project: project || undefined });
    showToast(message);
    if (route.value.memory) go(toMemory(id));
  }

  return (
    <Dialog title={replaces ? `Correct #${replaces.id}` : "Add a note"} submit={submit}>
      <p>{replaces ? CORRECTION_HINT : NOTE_HINT}</p>
      <textarea name="text" aria-label="Note" rows={5} required placeholder="Staging deploys need the VPN." />
      <div class="fields" hidden={Boolean(replaces)}>
        {labelField("Project", <Select name="project" options={projectOptions} ref={fillProject} />)}
        {labelField("Kind", <Select name="role" options={ROLES.map((role) => [role, formatRole(role)])} />)}
      </div>
      <Switch name="pinned" label="Pin it to the top of every briefing" />
    </Dialog>
  );
}

export const addNote = (): void => dialog.set(<NoteDialog />);

type Wording = Input<"edit">["wording"];

/** The id of the memory that is being edited in its line. */
export const editing = pageState(0);

/** The form's fields by their labels. Without `all`, only the parts of the memory that a briefing shows. */
function toFields(memory: Memory, all: boolean): Fields {
  const { kind, title, text, facts, type } = memory;
  if (kind === "summary") {
    const { request, completed, nextSteps } = parseSummary(text);
    return { Asked: title, Result: request || completed || nextSteps ? completed : text, "Still open": nextSteps };
  }
  const briefed = { Text: titleRepeatsText(memory) ? text : title };
  const details: Fields = titleRepeatsText(memory) ? {} : { Details: text, Facts: facts.join("\n") };
  if (all) return { ...briefed, ...details, Type: type };
  return memory.role === "note" && text && !titleRepeatsText(memory) ? { ...briefed, Details: text } : briefed;
}

/** The parts of the memory that the changed fields stand for. */
function toWording(memory: Memory, fields: Fields, changed: Partial<Fields>): Wording {
  if (memory.kind === "summary") {
    const { Asked: request = "", Result: completed = "", "Still open": nextSteps = "" } = { ...fields, ...changed };
    const { title, text } = summaryContent({ ...parseSummary(memory.text), request, completed, nextSteps });
    return { title, text };
  }
  const { Text, Details, Facts, Type } = changed;
  const isWhole = Text !== undefined && titleRepeatsText(memory);
  // A briefing shows only a note by its text. It shows the others by their titles, so those are not clipped.
  const title = isWhole && memory.role === "note" ? clip(oneLine(Text), TITLE_CHARS) : Text;
  return { title, text: isWhole ? Text : Details, facts: Facts?.split("\n"), type: Type };
}

export function Editor({ memory, inDialog = false }: { memory: Memory; inDialog?: boolean }): VNode {
  // The form ignores changes to the store while it is open. After a clash, the stored wording counts as seen.
  const opened = useRef(memory).current;
  const seen = useRef(memory);
  const { id } = opened;
  const fields = toFields(opened, inDialog);

  async function submit(typed: Fields): Promise<void> {
    const changed = Object.entries(typed).filter(([name, value]) => value !== fields[name]);
    if (changed.length === 0) return;
    const wording = toWording(opened, fields, Object.fromEntries(changed));
    const before = seen.current;
    const { clash, memory: after, removed = "" } = await act("edit", { id, wording, seen: before });
    seen.current = after;
    if (clash) throw new Error(`${clash}. It now reads "${after.title}". Save again to replace that`);
    showToast(`Saved #${id}. ${removed}`, async () => {
      const earlier = Object.entries(before).filter(([part]) => wording[part as keyof Wording] !== undefined);
      const undone = await act("edit", { id, wording: Object.fromEntries(earlier), seen: after });
      showToast(undone.clash ?? `#${id} has its earlier wording again`);
    });
  }

  function close(): void {
    focusItem(findItem(id));
    editing.set(0);
  }

  const types = [...new Set([opened.type, ...CODE_TYPES])];
  const typeList = <Select name="Type" options={types.map((type) => [type, formatType(type)])} />;
  const controls = Object.entries(fields).map(([name, text]) =>
    labelField(name, name === "Type" ? typeList : <textarea name={name} defaultValue={text} />),
  );
  if (inDialog) return <Dialog {...{ title: `Edit #${id}`, submit }}>{controls}</Dialog>;
  return <Form {...{ submit, close }}>{controls}</Form>;
}

/** A passage is verbatim and cannot be edited, so the user writes a note that replaces it. */
export function startEditing([memory]: Memory[], inPanel: boolean): void {
  if (!memory) return;
  if (memory.kind === "passage") dialog.set(<NoteDialog replaces={memory} />);
  else if (inPanel || !findItem(memory.id)?.matches("li")) dialog.set(<Editor memory={memory} inDialog />);
  else if (editing.value === memory.id || mayDiscard()) editing.set(memory.id);
}

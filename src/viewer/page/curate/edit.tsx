/** Adding a note, and editing a memory in its line or in a dialog. */
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { CODE_TYPES, type Memory } from "../../../core/memory.ts";
import { parseSummary, summaryContent } from "../../../core/summary.ts";
import { clip, oneLine } from "../../../core/text.ts";
import { act, type Input } from "../api.ts";
import { cell } from "../cell.ts";
import { Dialog, dialog, Form, type ReadField } from "../parts/dialog.tsx";
import { isOneText, nameType } from "../parts/memory.tsx";
import { say } from "../parts/toast.tsx";
import { go, route, toMemory } from "../route.ts";
import { oneProject, ProjectOptions, projects } from "../shell/projects.tsx";
import { mayDiscard } from "../unsaved.ts";
import { findItem, focusItem } from "./selection.tsx";

const ROLES = { note: "Note", rule: "Rule", todo: "To-do", gotcha: "Trap", decision: "Decision" };

function NoteDialog({ replaces }: { replaces?: Memory }): VNode {
  const [project, setProject] = useState(replaces ? `@${replaces.projectId}` : oneProject());

  async function save(read: ReadField): Promise<void> {
    const role = replaces ? undefined : (read("role") as keyof typeof ROLES);
    const note = { text: read("text"), role, pinned: read("pinned") !== "", project, replaces: replaces?.id };
    const { id, message } = await act("add", note);
    say(message);
    if (route.value.memory) go(toMemory(id));
  }

  return (
    <Dialog title={replaces ? `Correct #${replaces.id}` : "Add a note"} action={{ label: "Save", run: save }}>
      <p>
        {replaces
          ? "A passage is kept word for word. Your note takes its place, and it stays as history."
          : "Later sessions are told this in your own words. Secrets in it are removed."}
      </p>
      <textarea name="text" aria-label="Note" rows={5} required placeholder="Staging deploys need the VPN." />
      <div class="fields" hidden={Boolean(replaces)}>
        <label class="field">
          Project
          <select value={project ?? ""} onChange={({ currentTarget }) => setProject(currentTarget.value || undefined)}>
            <ProjectOptions />
            {projects.unrecorded !== null && <option value="">{projects.unrecorded}</option>}
          </select>
        </label>
        <label class="field">
          Kind
          <select name="role">
            {Object.entries(ROLES).map(([role, label]) => (
              <option key={role} value={role} label={label} />
            ))}
          </select>
        </label>
      </div>
      <label class="option">
        <input type="checkbox" name="pinned" class="switch" />
        Pin it to the top of every briefing
      </label>
    </Dialog>
  );
}

export function addNote(): void {
  dialog.set(<NoteDialog />);
}

const TITLE_CHARS = 220;

type Wording = Input<"edit">["wording"];
type Fields = Record<string, string>;

/** The id of the memory that is being edited in its line. */
export const editing = cell(0);

/** The form's fields by their labels. Without `all`, only what a briefing says of the memory. */
function toFields(memory: Memory, all: boolean): Fields {
  const { kind, title, text, facts, type } = memory;
  if (kind === "summary") {
    const { request, completed, nextSteps } = parseSummary(text);
    return { Asked: title, Result: request || completed || nextSteps ? completed : text, "Still open": nextSteps };
  }
  const briefed = { Text: isOneText(memory) ? text : title };
  const details: Fields = isOneText(memory) ? {} : { Details: text, Facts: facts.join("\n") };
  if (all) return { ...briefed, ...details, Type: type };
  return memory.role === "note" && text && !isOneText(memory) ? { ...briefed, Details: text } : briefed;
}

/** The parts that the changed fields stand for. */
function toWording(memory: Memory, fields: Fields, changed: Partial<Fields>): Wording {
  if (memory.kind === "summary") {
    const { Asked: request = "", Result: completed = "", "Still open": nextSteps = "" } = { ...fields, ...changed };
    const { title, text } = summaryContent({ ...parseSummary(memory.text), request, completed, nextSteps });
    return { title, text };
  }
  const { Text, Details, Facts, Type } = changed;
  const isWhole = Text !== undefined && isOneText(memory);
  // Only a note is briefed by its text. Anything else is briefed by its title, which must then hold it all.
  const title = isWhole && memory.role === "note" ? clip(oneLine(Text), TITLE_CHARS) : Text;
  return { title, text: isWhole ? Text : Details, facts: Facts?.split("\n"), type: Type };
}

export function Editor({ memory, inDialog = false }: { memory: Memory; inDialog?: boolean }): VNode {
  // The form stays as it was opened while the store changes. After a clash, the other wording counts as seen.
  const opened = useRef(memory).current;
  const seen = useRef(memory);
  const { id } = opened;
  const fields = toFields(opened, inDialog);

  async function save(read: ReadField): Promise<void> {
    const changed = Object.keys(fields).flatMap((name) => (read(name) === fields[name] ? [] : [[name, read(name)]]));
    if (changed.length === 0) return;
    const wording = toWording(opened, fields, Object.fromEntries(changed));
    const before = seen.current;
    const { clash, memory: after, removed = "" } = await act("edit", { id, wording, seen: before });
    seen.current = after;
    if (clash) throw new Error(`${clash}. It now reads "${after.title}". Save again to replace that`);
    say(`Saved #${id}. ${removed}`, async () => {
      const earlier = Object.entries(wording).flatMap(([part, typed]) =>
        typed === undefined ? [] : [[part, before[part as keyof Wording]]],
      );
      const undone = await act("edit", { id, wording: Object.fromEntries(earlier), seen: after });
      say(undone.clash ?? `#${id} has its earlier wording again`);
    });
  }

  function close(): void {
    focusItem(findItem(id));
    editing.set(0);
  }

  const controls = Object.entries(fields).map(([name, value]) => (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is a control.
    <label key={name} class="field">
      {name}
      {name === "Type" ? (
        <select name={name}>
          {[...new Set([value, ...CODE_TYPES])].map((type) => (
            <option key={type} value={type} label={nameType(type)} />
          ))}
        </select>
      ) : (
        <textarea name={name} defaultValue={value} />
      )}
    </label>
  ));
  const action = { label: "Save", run: save };
  if (inDialog) return <Dialog {...{ title: `Edit #${id}`, action }}>{controls}</Dialog>;
  return <Form {...{ action, close }}>{controls}</Form>;
}

/** A passage is verbatim, so a note takes its place instead. */
export function startEditing([memory]: Memory[], inPanel: boolean): void {
  if (!memory) return;
  if (memory.kind === "passage") dialog.set(<NoteDialog replaces={memory} />);
  else if (inPanel || !findItem(memory.id)?.matches("li")) dialog.set(<Editor memory={memory} inDialog />);
  else if (editing.value === memory.id || mayDiscard()) editing.set(memory.id);
}

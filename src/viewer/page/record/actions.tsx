/** What a button or a key can do to a memory. */
import type { Memory } from "../../../core/memory.ts";
import { act } from "../api.ts";
import { cell } from "../cell.ts";
import { dialog } from "../parts/dialog.tsx";
import { complain, say } from "../parts/toast.tsx";
import { EditDialog } from "./edit.tsx";
import { ForgetDialog } from "./forget.tsx";
import { NoteDialog } from "./note.tsx";

/** The memory that the panel shows. */
export const openMemory = cell<Memory | undefined>(undefined);

export function togglePin({ id, pinned }: Memory): void {
  act("pin", { id, pinned: !pinned }).then(() => say(`${pinned ? "Unpinned" : "Pinned"} #${id}`), complain);
}

/** A passage is verbatim, so a note takes its place instead. */
export function editMemory(memory: Memory): void {
  dialog.set(memory.kind === "passage" ? <NoteDialog replaces={memory} /> : <EditDialog memory={memory} />);
}

export function forgetMemory(memory: Memory): void {
  dialog.set(<ForgetDialog memory={memory} />);
}

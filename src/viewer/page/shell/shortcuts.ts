import { dialog } from "../parts/dialog.tsx";
import { editMemory, forgetMemory, openMemory, togglePin } from "../record/actions.tsx";
import { addNote } from "../record/note.tsx";
import { go, route, toMemory, toView, VIEWS } from "../route.ts";
import { stepThroughCards } from "../timeline/stepping.ts";
import { showShortcuts } from "./help.tsx";
import { switchTheme } from "./theme.ts";

function focusSearch(): void {
  if (route.value.view !== "timeline") go(toView("timeline"));
  // By then the timeline has been drawn.
  setTimeout(() => document.querySelector<HTMLInputElement>("[type=search]")?.select());
}

const SHORTCUTS: Record<string, () => unknown> = {
  "/": focusSearch,
  j: () => stepThroughCards(1),
  k: () => stepThroughCards(-1),
  escape: () => route.value.memory && go(toMemory()),
  p: () => openMemory.value && togglePin(openMemory.value),
  e: () => openMemory.value && editMemory(openMemory.value),
  x: () => openMemory.value && forgetMemory(openMemory.value),
  n: addNote,
  t: switchTheme,
  "?": showShortcuts,
  ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => go(toView(view))])),
};

export function listenForShortcuts(): void {
  document.addEventListener("keydown", (event) => {
    const shortcut = SHORTCUTS[event.key.toLowerCase()];
    const typing =
      event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select");
    if (!shortcut || typing || dialog.value || event.metaKey || event.ctrlKey || event.altKey) return;
    event.preventDefault();
    shortcut();
  });
}

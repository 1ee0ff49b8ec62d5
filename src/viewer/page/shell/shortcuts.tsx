import { ACTIONS, offerActions } from "../curate/actions.tsx";
import { addNote } from "../curate/edit.tsx";
import { currentMemory, findItem, listTargets, select, selection, stepThroughItems } from "../curate/selection.tsx";
import { Dialog, dialog } from "../parts/dialog.tsx";
import { scrollToEnd } from "../parts/more.tsx";
import { undo } from "../parts/toast.tsx";
import { go, route, toMemory, toView, VIEWS } from "../route.ts";
import { switchTheme } from "./theme.ts";

function toggleSelected(): void {
  const id = currentMemory()?.id;
  select([findItem(id)], !selection.value.some((memory) => memory.id === id));
}

const SHORTCUTS: Record<string, [about: string, run: () => unknown]> = {
  "/": ["Search", () => document.querySelector<HTMLInputElement>("[type=search]")?.select()],
  j: ["Next memory; Enter opens it", () => stepThroughItems(1)],
  k: ["Previous memory", () => stepThroughItems(-1)],
  s: ["Select", toggleSelected],
  escape: ["Close, or select none", () => (route.value.memory ? go(toMemory()) : selection.set([]))],
  end: ["End of the list", scrollToEnd],
  z: ["Undo", undo],
  n: ["Add a note", addNote],
  t: ["Switch theme", switchTheme],
  "?": ["List the keys", showShortcuts],
  ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, [`Go to ${view}`, () => go(toView(view))]])),
};

export function showShortcuts(): void {
  const general = Object.entries(SHORTCUTS).map(([key, [label]]) => ({ key, label }));
  dialog.set(
    <Dialog title="Keyboard shortcuts">
      <ul class="shortcuts">
        {[...ACTIONS, ...general].map(({ key, label }) => (
          <li key={label}>
            {label} <kbd>{key}</kbd>
          </li>
        ))}
      </ul>
    </Dialog>,
  );
}

export function listenForShortcuts(): void {
  document.addEventListener("keydown", (event) => {
    const [key, target] = [event.key.toLowerCase(), event.target as Element];
    // Letters choose an option in a list, but no option starts with a slash.
    const isTyping = target.matches(`input:not([type=checkbox]), textarea${key === "/" ? "" : ", select"}`);
    const isModified = event.altKey || ((event.metaKey || event.ctrlKey) && key !== "z");
    if (isTyping || isModified || dialog.value || (key === "end" && route.value.memory)) return;
    const offered = offerActions(listTargets(), Boolean(target.closest(".panel")));
    const run = SHORTCUTS[key]?.[1] ?? offered.find((action) => action.key === key)?.start;
    if (!run) return;
    event.preventDefault();
    run();
  });
}

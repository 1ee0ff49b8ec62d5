import { ACTIONS, offerActions } from "./curate/actions.tsx";
import { addNote } from "./curate/edit.tsx";
import { listTargets, selection, stepThroughItems, toggleSelected } from "./curate/selection.tsx";
import { Dialog, dialog, undo } from "./parts/popups.tsx";
import { go, holdScroll, lengthenList, ROWS, route, toMemory, toView, VIEWS } from "./route.ts";
import { switchTheme } from "./theme.ts";

const dismiss = (): void => (route.value.memory ? go(toMemory()) : selection.set([]));

function scrollToEnd(): void {
  lengthenList(ROWS.most);
  holdScroll(1e7);
}

const SHORTCUTS: { key: string; label: string; start(): void }[] = [
  ...VIEWS.map((view, index) => ({ key: String(index + 1), label: `Go to ${view}`, start: () => go(toView(view)) })),
  { key: "/", label: "Search", start: () => document.querySelector<HTMLInputElement>("[type=search]")?.select() },
  { key: "j", label: "Next memory; Enter opens it", start: () => stepThroughItems(1) },
  { key: "k", label: "Previous memory", start: () => stepThroughItems(-1) },
  { key: "s", label: "Select", start: toggleSelected },
  { key: "escape", label: "Close, or select none", start: dismiss },
  { key: "end", label: "End of the list", start: scrollToEnd },
  { key: "z", label: "Undo", start: undo },
  { key: "n", label: "Add a note", start: addNote },
  { key: "t", label: "Switch theme", start: switchTheme },
  { key: "?", label: "List the keys", start: showShortcuts },
];

export function showShortcuts(): void {
  dialog.set(
    <Dialog title="Keyboard shortcuts">
      <ul class="shortcuts">
        {[...ACTIONS, ...SHORTCUTS].map(({ key, label }) => (
          <li key={label}>
            {label} <kbd>{key}</kbd>
          </li>
        ))}
      </ul>
    </Dialog>,
  );
}

export function runShortcut(event: KeyboardEvent): void {
  const [key, target] = [event.key.toLowerCase(), event.target as Element];
  // In a <select>, letters choose an option, but no option starts with a slash.
  const isTyping = target.matches(`input:not([type=checkbox]), textarea${key === "/" ? "" : ", select"}`);
  const isModified = event.altKey || ((event.metaKey || event.ctrlKey) && key !== "z");
  if (isTyping || isModified || dialog.value || (key === "end" && route.value.memory)) return;
  const offered = [...SHORTCUTS, ...offerActions(listTargets(), Boolean(target.closest(".panel")))];
  const shortcut = offered.find((each) => each.key === key);
  if (!shortcut) return;
  event.preventDefault();
  shortcut.start();
}

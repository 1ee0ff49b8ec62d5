/** The page's entry point, and what is around every view: the sidebar and the keys. */
import { render, type VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { connected, useAnswer, watchStore } from "./api.ts";
import { ACTIONS, offerActions, SelectionBar } from "./curate/actions.tsx";
import { addNote, editing } from "./curate/edit.tsx";
import { listTargets, selection, stepThroughItems, toggleSelected } from "./curate/selection.tsx";
import { capitalise } from "./format.ts";
import { Badge, Button, Link, Problem, Select } from "./parts/elements.tsx";
import { Dialog, dialog, toast, undo } from "./parts/popups.tsx";
import { go, holdScroll, lengthenList, ROWS, route, toMemory, toView, VIEWS, watchHistory } from "./route.ts";
import { listProjectOptions, projects, root, showProject } from "./state.ts";
import { switchTheme } from "./theme.ts";
import { Health } from "./views/health.tsx";
import { Home } from "./views/home.tsx";
import { RecordPanel } from "./views/record.tsx";
import { Sessions } from "./views/sessions.tsx";
import { Settings } from "./views/settings.tsx";
import { SearchBar, Timeline } from "./views/timeline.tsx";

const PAGES = { home: Home, timeline: Timeline, sessions: Sessions, health: Health, settings: Settings };
const STOPPED = "The viewer has stopped, so nothing here can be saved. Copy what you typed, and run `mem view` again.";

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

function showShortcuts(): void {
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

function runShortcut(event: KeyboardEvent): void {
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

function Sidebar(): VNode {
  const { view, params } = route.value;
  const kept = view === "sessions" ? {} : { ...params, offset: "" };
  const choose = (project: string): void => go(toView(view, { ...kept, project }));
  const options: [string, string][] = [["all", "All projects"], ...listProjectOptions()];
  return (
    <header class="sidebar">
      <Link class="brand" icon="logo" label="mem" to={toView("home")} />
      <Select aria-label="Project" options={options} value={projects.shown} choose={choose} />
      <nav class="views" aria-label="Views">
        {VIEWS.map((name) => (
          <Link key={name} class="view" icon={name} to={toView(name)} current={name === view}>
            {capitalise(name)}
            {name === "health" && projects.faults > 0 && <Badge text={String(projects.faults)} tone="fail" />}
          </Link>
        ))}
      </nav>
      <Button label="Add a note" icon="add" onClick={addNote} />
      <footer>
        <Button label="Keyboard shortcuts" icon="keyboard" look="icon" onClick={showShortcuts} />
        <Button label="Switch theme" icon="theme" look="icon" onClick={switchTheme} />
      </footer>
    </header>
  );
}

function App(): VNode | null {
  root.redraw = useState({})[1];
  const { view, memory, params } = route.value;
  // An error is ignored here: with a damaged store, the doctor and the settings must still be reachable.
  const { data, stale } = useAnswer("projects", {});
  document.title = `${memory ? `#${memory}` : params.q || capitalise(view)} · mem`;
  // Keys must not act on memories that are no longer in the list.
  useLayoutEffect(() => {
    selection.set([]);
    editing.set(0);
  }, [view, JSON.stringify(params)]);
  if (stale) return null;
  showProject(data, params.project);
  const Page = PAGES[view];
  return (
    <>
      <div class="app">
        <Sidebar />
        <main>
          <SearchBar />
          <Page />
        </main>
        {memory && <RecordPanel id={memory} />}
      </div>
      {dialog.value}
      <div class="floating">
        <Problem text={!connected.value && STOPPED} />
        <div role="status">{toast.value}</div>
        <SelectionBar />
      </div>
    </>
  );
}

watchHistory();
document.addEventListener("keydown", runShortcut);
await watchStore();
render(<App />, document.getElementById("app") as HTMLElement);

/** The page's entry point, and what is around every view. */
import { render, type VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { connected, useAnswer, watchStore } from "./api.ts";
import { SelectionBar } from "./curate/actions.tsx";
import { addNote, editing } from "./curate/edit.tsx";
import { selection } from "./curate/selection.tsx";
import { capitalise } from "./format.ts";
import { Badge, Button, Link, Problem, Select } from "./parts/elements.tsx";
import { findIcon } from "./parts/icon.tsx";
import { dialog, toast } from "./parts/popups.tsx";
import { go, route, toView, VIEWS, watchHistory } from "./route.ts";
import { runShortcut, showShortcuts } from "./shortcuts.tsx";
import { labelProjects, projects, showProject, usePageState } from "./state.ts";
import { restoreTheme, switchTheme } from "./theme.ts";
import { Health } from "./views/health.tsx";
import { Home } from "./views/home.tsx";
import { RecordPanel } from "./views/record.tsx";
import { Sessions } from "./views/sessions.tsx";
import { Settings } from "./views/settings.tsx";
import { SearchBar, Timeline } from "./views/timeline.tsx";

const PAGES = { home: Home, timeline: Timeline, sessions: Sessions, health: Health, settings: Settings };
const STOPPED = "The viewer has stopped, so nothing here can be saved. Copy what you typed, and run `mem view` again.";

function Sidebar(): VNode {
  const { view, params } = route.value;
  const kept = view === "sessions" ? {} : { ...params, offset: "" };
  const choose = (project: string): void => go(toView(view, { ...kept, project }));
  const options: [string, string][] = [["all", "All projects"], ...labelProjects()];
  return (
    <header class="sidebar">
      <Link look="brand" icon="logo" label="mem" to={toView("home")} />
      <Select aria-label="Project" options={options} value={projects.shown} choose={choose} />
      <nav class="views" aria-label="Views">
        {VIEWS.map((name) => (
          <Link key={name} look="view" icon={findIcon(name)} to={toView(name)} current={name === view}>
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
  usePageState();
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

restoreTheme();
watchHistory();
document.addEventListener("keydown", runShortcut);
await watchStore();
render(<App />, document.getElementById("app") as HTMLElement);

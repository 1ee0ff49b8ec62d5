/** What is around every view. */
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { connected, useAnswer } from "../api.ts";
import { useCells } from "../cell.ts";
import { SelectionBar } from "../curate/actions.tsx";
import { addNote, editing } from "../curate/edit.tsx";
import { selection } from "../curate/selection.tsx";
import { capitalise } from "../format.ts";
import { Button, Link } from "../parts/controls.tsx";
import { dialog } from "../parts/dialog.tsx";
import { findIcon, Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/layout.tsx";
import { badge } from "../parts/memory.tsx";
import { Toast } from "../parts/toast.tsx";
import { go, route, toView, VIEWS, type View } from "../route.ts";
import { Health } from "../views/health.tsx";
import { Home } from "../views/home.tsx";
import { RecordPanel } from "../views/record.tsx";
import { Sessions } from "../views/sessions.tsx";
import { Settings } from "../views/settings.tsx";
import { SearchBar, Timeline } from "../views/timeline.tsx";
import { ProjectOptions, projects, showProject } from "./projects.tsx";
import { showShortcuts } from "./shortcuts.tsx";
import { switchTheme } from "./theme.ts";

function Sidebar(): VNode {
  const { view, params } = route.value;
  const { project, faults } = projects;
  const kept = view === "sessions" ? {} : { ...params, offset: "" };
  return (
    <header class="sidebar">
      <Link class="brand" to={toView("home")}>
        <Icon name="logo" />
        mem
      </Link>
      <select
        aria-label="Project"
        value={project}
        onChange={({ currentTarget }) => go(toView(view, { ...kept, project: currentTarget.value }))}
      >
        <option value="all">All projects</option>
        <ProjectOptions />
      </select>
      <nav class="views" aria-label="Views">
        {VIEWS.map((name) => (
          <Link key={name} to={toView(name)} current={name === view}>
            <Icon name={findIcon(name)} />
            {capitalise(name)}
            {name === "health" && faults > 0 && badge(String(faults), "fail")}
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

const PAGES: Record<View, () => VNode> = {
  home: Home,
  timeline: Timeline,
  sessions: Sessions,
  health: Health,
  settings: Settings,
};
const STOPPED = "The viewer has stopped, so nothing here can be saved. Copy what you typed, and run `mem view` again.";

export function App(): VNode | null {
  useCells();
  const { view, memory, params } = route.value;
  // Without a store there are no projects, and the doctor and the settings must still be reachable.
  const { data, stale } = useAnswer("projects", {});
  useLayoutEffect(() => {
    document.title = `${memory ? `#${memory}` : params.q || capitalise(view)} · mem`;
  });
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
        <main data-view={view}>
          <SearchBar />
          <Page />
        </main>
        {memory !== undefined && <RecordPanel id={memory} />}
      </div>
      {dialog.value}
      <div class="floating">
        <Problem text={connected.value ? undefined : STOPPED} />
        <Toast />
        <SelectionBar />
      </div>
    </>
  );
}

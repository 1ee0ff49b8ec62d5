import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { useCell } from "../cell.ts";
import { addNote } from "../curate/note.tsx";
import { capitalised } from "../format.ts";
import { Button } from "../parts/button.tsx";
import { findIcon, Icon } from "../parts/icon.tsx";
import { badge } from "../parts/labels.tsx";
import { Link } from "../parts/link.tsx";
import { go, route, toView, VIEWS } from "../route.ts";
import { ProjectOptions } from "./project-options.tsx";
import { ProjectsContext } from "./projects.ts";
import { showShortcuts } from "./shortcuts.tsx";
import { switchTheme } from "./theme.ts";

export function Sidebar(): VNode {
  const { view, params } = useCell(route);
  const { project, faults } = useContext(ProjectsContext);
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
            {capitalised(name)}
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

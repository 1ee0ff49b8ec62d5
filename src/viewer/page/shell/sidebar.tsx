import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { connected } from "../api.ts";
import { useCell } from "../cell.ts";
import { capitalised } from "../format.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Link } from "../parts/link.tsx";
import { addNote } from "../record/note.tsx";
import { go, route, toView, VIEWS } from "../route.ts";
import { showShortcuts } from "./help.tsx";
import { ProjectOptions } from "./project-options.tsx";
import { ProjectsContext } from "./projects.ts";
import { Sessions } from "./sessions.tsx";
import { switchTheme } from "./theme.ts";

export function Sidebar(): VNode {
  const { view, params } = useCell(route);
  const { project, faults } = useContext(ProjectsContext);
  const online = useCell(connected);
  return (
    <header class="sidebar">
      <Link class="brand" to={toView("timeline")}>
        <Icon name="logo" />
        mem
      </Link>
      <select
        aria-label="Project"
        value={project}
        onChange={({ currentTarget }) => go(toView(view, { project: currentTarget.value, q: params.q }))}
      >
        <option value="all">All projects</option>
        <ProjectOptions />
      </select>
      <nav class="views" aria-label="Views">
        {VIEWS.map((name) => (
          <Link key={name} to={toView(name)} current={name === view}>
            <Icon name={name} />
            {capitalised(name)}
            {name === "health" && faults > 0 && (
              <span class="badge" data-tone="fail" title="Lasting faults">
                {faults}
              </span>
            )}
          </Link>
        ))}
      </nav>
      <Sessions />
      <Button label="Add a note" icon="add" onClick={addNote} />
      <footer>
        <span class="connection" data-tone={online ? "ok" : "fail"}>
          {online ? "Live" : "Stopped"}
        </span>
        <Button label="Keyboard shortcuts" icon="keyboard" look="icon" onClick={showShortcuts} />
        <Button label="Switch theme" icon="theme" look="icon" onClick={switchTheme} />
      </footer>
    </header>
  );
}

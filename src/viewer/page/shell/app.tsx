import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { connected, useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { SelectionBar } from "../curate/actions.tsx";
import { editing } from "../curate/edit.tsx";
import { selection } from "../curate/selection.tsx";
import { capitalised } from "../format.ts";
import { Health } from "../health/health.tsx";
import { Home } from "../home/home.tsx";
import { dialog } from "../parts/dialog.tsx";
import { Problem } from "../parts/notices.tsx";
import { Toast } from "../parts/toast.tsx";
import { RecordPanel } from "../record/panel.tsx";
import { route, type View } from "../route.ts";
import { Sessions } from "../sessions/sessions.tsx";
import { Settings } from "../settings/settings.tsx";
import { SearchBar } from "../timeline/search-bar.tsx";
import { Timeline } from "../timeline/timeline.tsx";
import { NO_PROJECTS, ProjectsContext, toAddress } from "./projects.ts";
import { Sidebar } from "./sidebar.tsx";

const PAGES: Record<View, () => VNode> = {
  home: Home,
  timeline: Timeline,
  sessions: Sessions,
  health: Health,
  settings: Settings,
};
const STOPPED = "The viewer has stopped, so nothing here can be saved. Copy what you typed, and run `mem view` again.";

export function App(): VNode | null {
  const { view, memory, params } = useCell(route);
  const [online, openDialog] = [useCell(connected), useCell(dialog)];
  // Without a store there are no projects, and the doctor and the settings must still be reachable.
  const { data = NO_PROJECTS, stale } = useAnswer("projects", {});
  useLayoutEffect(() => {
    document.title = `${memory ? `#${memory}` : params.q || capitalised(view)} · mem`;
  });
  // Keys must not act on memories that are no longer in the list.
  useLayoutEffect(() => {
    selection.set([]);
    editing.set(0);
  }, [view, JSON.stringify(params)]);
  if (stale) return null;
  const Page = PAGES[view];
  return (
    <ProjectsContext.Provider value={{ ...data, project: toAddress(params.project ?? data.start, data.list) }}>
      <div class="app">
        <Sidebar />
        <main data-view={view}>
          <SearchBar />
          <Page />
        </main>
        {memory !== undefined && <RecordPanel id={memory} />}
      </div>
      {openDialog}
      <div class="floating">
        <Problem text={online ? undefined : STOPPED} />
        <Toast />
        <SelectionBar />
      </div>
    </ProjectsContext.Provider>
  );
}

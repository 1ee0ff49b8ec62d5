import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { connected, useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { capitalised } from "../format.ts";
import { Health } from "../health/health.tsx";
import { dialog } from "../parts/dialog.tsx";
import { Empty } from "../parts/notices.tsx";
import { Toast } from "../parts/toast.tsx";
import { RecordPanel } from "../record/panel.tsx";
import { route, type View } from "../route.ts";
import { Settings } from "../settings/settings.tsx";
import { Pinned } from "../timeline/pinned.tsx";
import { Timeline } from "../timeline/timeline.tsx";
import { addressOf, NO_PROJECTS, ProjectsContext } from "./projects.ts";
import { Sidebar } from "./sidebar.tsx";

const PAGES: Record<View, () => VNode> = { timeline: Timeline, pinned: Pinned, settings: Settings, health: Health };

function Stopped(): VNode {
  return (
    <Empty icon="health" title="The viewer has stopped">
      <p>
        Your agents are still being remembered. To look again, run <code>mem view</code>.
      </p>
    </Empty>
  );
}

export function App(): VNode | null {
  const { view, memory, params } = useCell(route);
  const [online, openDialog] = [useCell(connected), useCell(dialog)];
  // Without a store there are no projects, and the doctor and the settings must still be reachable.
  const { data = NO_PROJECTS, stale } = useAnswer("projects", {});
  useLayoutEffect(() => {
    document.title = `${memory ? `#${memory}` : params.q || capitalised(view)} · mem`;
  });
  useLayoutEffect(() => scrollTo(0, 0), [view]);
  if (stale) return null;
  const Page = online ? PAGES[view] : Stopped;
  return (
    <ProjectsContext.Provider value={{ ...data, project: addressOf(params.project ?? data.start, data.list) }}>
      <div class="app" data-view={view}>
        <Sidebar />
        <main>
          <Page />
        </main>
        {online && memory !== undefined && <RecordPanel id={memory} />}
      </div>
      {openDialog}
      <Toast />
    </ProjectsContext.Provider>
  );
}

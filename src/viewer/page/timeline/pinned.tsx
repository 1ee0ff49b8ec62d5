import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { Button } from "../parts/button.tsx";
import { PageHeading } from "../parts/heading.tsx";
import { Empty } from "../parts/notices.tsx";
import { addNote } from "../record/note.tsx";
import { ProjectsContext } from "../shell/projects.ts";
import { CardList } from "./list.tsx";

export function Pinned(): VNode {
  const { project } = useContext(ProjectsContext);
  const empty = (
    <Empty icon="pinned" title="Nothing is pinned">
      <p>Pin a memory from the timeline, or write down what every session should know.</p>
      <Button label="Write a note" icon="add" look="primary" onClick={addNote} />
    </Empty>
  );
  return (
    <div class="page">
      <PageHeading title="Pinned" about="Pins, your notes and your standing instructions. They open each briefing." />
      <CardList name="pinned" query={{ project }} empty={empty} />
    </div>
  );
}

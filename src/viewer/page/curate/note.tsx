import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Memory } from "../../../core/memory.ts";
import { act } from "../api.ts";
import { Dialog, dialog, type ReadField } from "../parts/dialog.tsx";
import { say } from "../parts/toast.tsx";
import { go, route, toMemory } from "../route.ts";
import { ProjectOptions } from "../shell/project-options.tsx";
import { oneProject, ProjectsContext } from "../shell/projects.ts";

const ROLES = { note: "Note", rule: "Rule", todo: "To-do", gotcha: "Trap", decision: "Decision" };

export function NoteDialog({ replaces }: { replaces?: Memory }): VNode {
  const projects = useContext(ProjectsContext);
  const [project, setProject] = useState(replaces ? `@${replaces.projectId}` : oneProject(projects));

  async function save(read: ReadField): Promise<void> {
    const role = replaces ? undefined : (read("role") as keyof typeof ROLES);
    const note = { text: read("text"), role, pinned: read("pinned") !== "", project, replaces: replaces?.id };
    const { id, message } = await act("add", note);
    say(message);
    if (route.value.memory) go(toMemory(id));
  }

  return (
    <Dialog title={replaces ? `Correct #${replaces.id}` : "Add a note"} action={{ label: "Save", run: save }}>
      <p>
        {replaces
          ? "A passage is kept word for word. Your note takes its place, and it stays as history."
          : "Later sessions are told this in your own words. Secrets in it are removed."}
      </p>
      <textarea name="text" aria-label="Note" rows={5} required placeholder="Staging deploys need the VPN." />
      <div class="fields" hidden={Boolean(replaces)}>
        <label class="field">
          Project
          <select value={project ?? ""} onChange={({ currentTarget }) => setProject(currentTarget.value || undefined)}>
            <ProjectOptions />
            {projects.unrecorded !== null && <option value="">{projects.unrecorded}</option>}
          </select>
        </label>
        <label class="field">
          Kind
          <select name="role">
            {Object.entries(ROLES).map(([role, label]) => (
              <option key={role} value={role} label={label} />
            ))}
          </select>
        </label>
      </div>
      <label class="option">
        <input type="checkbox" name="pinned" class="switch" />
        Pin it to the top of every briefing
      </label>
    </Dialog>
  );
}

export function addNote(): void {
  dialog.set(<NoteDialog />);
}

/** The tools that tell an agent where earlier work stands. */
import { nextBriefing } from "../capture/brief.ts";
import { UsageError } from "../core/errors.ts";
import { quote } from "../core/frame.ts";
import { catchUp } from "../drain/drain.ts";
import { findLastSession, readHandoff, renderHandoff } from "../history/handoff.ts";
import { findSessions, renderSession, requireSession } from "../history/sessions.ts";
import { listTodos, renderTodos } from "../history/todos.ts";
import { readStory, renderStory } from "../history/why.ts";
import { choice, required, text } from "./parameters.ts";
import { listProjectChoices, requireCallScope } from "./scope.ts";
import { frameHistory, storeTool } from "./tool.ts";

export const briefingTool = storeTool({
  name: "briefing",
  description:
    "The project's rules, open work and traps. Call once, unless the session began with a [mem:begin] block.",
  parameters: { project: text() },
  async run(values, caller) {
    const { project, place } = requireCallScope(caller, values.project);
    const { text: briefing } = await nextBriefing(caller.db, caller.settings, project, place);
    return briefing || quote(`There is nothing to tell about ${place.name} yet.${listProjectChoices(caller, project)}`);
  },
});

export const historyTool = storeTool({
  name: "history",
  description:
    "handoff: goal, plan and state of earlier work, to continue it (of: a session, default this branch's last). sessions (of: words). todos. why: a file's story (of: path, path:line or path:symbol).",
  parameters: { what: required(choice(["handoff", "sessions", "todos", "why"])), of: text(), project: text() },
  async run({ what, of, project: typed }, caller) {
    const { db, settings } = caller;
    await catchUp(db, settings);
    const { project, place } = requireCallScope(caller, typed);
    const projectId = project?.id ?? 0;
    if (what === "todos")
      return frameHistory(place.name, renderTodos(listTodos(db, projectId), place.branch) || "Nothing is open.");
    if (what === "sessions") {
      const sessions = await findSessions(db, settings, { projectId, text: of });
      return frameHistory(
        place.name,
        sessions.map((session) => renderSession(session, place.root)).join("\n") || "None.",
      );
    }
    if (what === "why") {
      if (!of) throw new UsageError("set of to a file, such as src/cart.ts:42");
      return renderStory(await readStory(db, projectId, place, of));
    }
    const session = of ? requireSession(db, of) : findLastSession(db, projectId, place);
    if (session.projectId !== projectId)
      throw new UsageError(`session ${of} is not in ${place.name}. Set project to its project`);
    return renderHandoff(readHandoff(db, session, place));
  },
});

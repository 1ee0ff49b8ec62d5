import { UsageError } from "../core/errors.ts";
import { catchUp } from "../drain/drain.ts";
import { findLastSession, readHandoff, renderHandoff } from "../history/handoff.ts";
import { findSessions, renderSession, requireSession } from "../history/sessions.ts";
import { listTodos, renderTodos } from "../history/todos.ts";
import { readStory, renderStory } from "../history/why.ts";
import { openForReading } from "../store/database.ts";
import { choice, required, text } from "./parameters.ts";
import { resolveCallScope } from "./scope.ts";
import { history } from "./search.ts";
import { tool } from "./tool.ts";

export const historyTool = tool({
  name: "history",
  description:
    "handoff: goal, plan and state of earlier work, to continue it (of: a session, default this branch's last). sessions (of: words). todos. why: a file's story (of: path, path:line or path:symbol).",
  parameters: {
    what: required(choice({ handoff: "handoff", sessions: "sessions", todos: "todos", why: "why" })),
    of: text(),
    project: text(),
  },
  async run({ what, of, project: typed }, caller) {
    using db = openForReading();
    await catchUp(db, caller.settings);
    const { project, place } = resolveCallScope(db, caller, typed);
    const projectId = project?.id ?? 0;
    if (what === "todos")
      return history(place.name, renderTodos(listTodos(db, projectId), place.branch) || "Nothing is open.");
    if (what === "sessions") {
      const sessions = await findSessions(db, caller.settings, { projectId, text: of });
      return history(place.name, sessions.map((session) => renderSession(session, place.root)).join("\n") || "None.");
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

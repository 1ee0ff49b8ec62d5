import { MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { changeEach, finish } from "../../curate/acts.ts";
import { closeAsAgent } from "../../curate/remember.ts";
import { listTodos, renderTodos, taskText } from "../../history/todos.ts";
import type { Db } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { command, PROJECT, whoRuns } from "../context.ts";
import { inform } from "../terminal.ts";

function markDone(db: Db, ids: string[]): string {
  if (whoRuns() === "agent")
    return ids.map((id) => closeAsAgent(db, requireMemory(db, id), { reason: "", done: true })).join("\n");
  const todos = changeEach(db, ids, ({ id, role }) => {
    if (role !== "todo")
      throw new MemError(`#${id} is not a to-do. \`mem retire ${id}\` stops any memory from being told`);
    finish(db, id);
  });
  return todos.map((todo) => `Done: #${todo.id} ${quote(taskText(todo))}`).join("\n");
}

command("todos [action] [...ids]", "List open work by branch, or close items with done")
  .option(...PROJECT)
  .flag("--all", "Also list the steps that agents listed for themselves and left behind")
  .flag("--json", "List as JSON")
  .example("mem todos done 42 57")
  .withStore("read latest", ({ db, project, place, flags }, action: string | undefined, ids: string[]) => {
    if (action === "done" && ids.length > 0) return markDone(db, ids);
    if (action && action !== "list") throw new UsageError("use `mem todos`, or `mem todos done ID…`");
    const todos = listTodos(db, project?.id ?? 0, -1, flags.all);
    if (flags.json) return { todos: todos.map((todo) => ({ ...todo, time: new Date(todo.time).toISOString() })) };
    if (todos.length > 0) return renderTodos(todos, place.branch);
    inform('Nothing is open here. Add an item: `mem remember --role todo "…"`');
  });

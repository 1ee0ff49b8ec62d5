import { wakeDrain } from "../../capture/wake.ts";
import { MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { finish } from "../../curate/acts.ts";
import { listTodos, renderTodos, taskText } from "../../history/todos.ts";
import { type Db, write } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { command, type Flags, type Opened, openUpToDate, PROJECT_OPTION, withStore } from "../context.ts";
import { note, print, printJson } from "../terminal.ts";

function close(db: Db, ids: string[]): void {
  const todos = ids.map((id) => requireMemory(db, id));
  const other = todos.find(({ role }) => role !== "todo");
  if (other)
    throw new MemError(`#${other.id} is not a to-do. \`mem retire ${other.id}\` stops any memory from being told`);
  write(db, () => todos.map(({ id }) => finish(db, id)));
  for (const todo of todos) print(`Done: #${todo.id} ${quote(taskText(todo))}`);
  wakeDrain();
}

async function run(
  { db, project, place }: Opened,
  action: string | undefined,
  ids: string[],
  flags: Flags & { all?: boolean },
): Promise<void> {
  if (action === "done" && ids.length > 0) return close(db, ids);
  if (action && action !== "list") throw new UsageError("use `mem todos`, or `mem todos done ID…`");
  const todos = listTodos(db, project?.id ?? 0, -1, flags.all);
  if (flags.json) printJson({ todos: todos.map((todo) => ({ ...todo, time: new Date(todo.time).toISOString() })) });
  else if (todos.length > 0) print(renderTodos(todos, place.branch));
  else note('Nothing is open here. Add an item: `mem remember --role todo "…"`');
}

command("todos [action] [...ids]", "List open work by branch, or close items with done")
  .option(...PROJECT_OPTION)
  .option("--all", "Also list the steps that agents listed for themselves and left behind")
  .option("--json", "List as JSON")
  .example("  $ mem todos done 42 57")
  .action(withStore(run, openUpToDate));

/** Open work by branch. Each item comes with the request that it arose from, so that it can be read alone. */

import { quote, quoteStart, section } from "../core/frame.ts";
import { type Memory, readFields } from "../core/memory.ts";
import { formatDay } from "../core/time.ts";
import { mayTell } from "../recall/label.ts";
import type { Db } from "../store/database.ts";
import { IS_ABANDONED } from "./abandoned.ts";
import { findRequest, selectFacts } from "./queries.ts";

const CONTEXT_CHARS = 120;

export interface Todo extends Pick<Memory, "id" | "branch" | "session" | "time"> {
  text: string;
  /** The request that the to-do arose from. Empty for one that was saved by hand. */
  request: string;
}

export function taskText(todo: Memory): string {
  const { task, source } = readFields(todo, "todo");
  const text = (source !== "failure" && !todo.editedAt && task) || todo.title;
  return text.replace(/^(?:To do: )?(?:- )?(?:\[[ ~]\] )?/, "");
}

/** Oldest first. With `latest`, only that many of the newest. */
export function listTodos(db: Db, projectId: number, latest = -1, withAbandoned = false): Todo[] {
  const open = `m.id IN (SELECT id FROM memories m INDEXED BY memories_by_role WHERE project_id = ?1 AND role = 'todo'
    AND superseded_at IS NULL AND (?3 OR NOT ${IS_ABANDONED}) ORDER BY time DESC LIMIT ?2)`;
  const todos = selectFacts(db, open, projectId, latest, withAbandoned).filter(mayTell);
  return todos.map((todo) => {
    const { id, branch, session, sessionId, time, turnId } = todo;
    const request = sessionId && turnId ? findRequest(db, sessionId, time, CONTEXT_CHARS) : "";
    return { id, text: taskText(todo), branch, session, time, request };
  });
}

/** Grouped by branch: the current branch (`here`) first, then the others by their newest to-do. */
export function renderTodos(todos: Todo[], here?: string): string {
  const branches = [...Map.groupBy(todos.toReversed(), ({ branch }) => branch)];
  branches.sort(([a], [b]) => Number(b === here) - Number(a === here));
  const blocks = branches.flatMap(([branch, own]) => {
    const lines = own.reverse().flatMap(({ id, text, request, time }, index) => {
      const origin = `  ${request ? `From "${quote(request)}"` : "Noted"}, ${formatDay(time)}:`;
      return [request !== (own[index - 1]?.request ?? "") && origin, `    #${id} ${quoteStart(text, 300)}`];
    });
    return section(branch ? `On ${quote(branch)}${branch === here ? " (this branch)" : ""}` : "On any branch", lines);
  });
  return blocks.join("\n\n");
}

/** Named topics: search options that a user saved, for each project. */
import { MemError } from "../core/errors.ts";
import { lastTyped, type Typed } from "../core/typed.ts";
import { type ProjectFlags, requireScope } from "../projects/typed.ts";
import { type Db, run, selectRows } from "../store/database.ts";

/** As typed, so that `--since 7d` moves with the day. `words` is the query. */
export type TopicOptions = Record<string, Typed | boolean>;

export function listTopics(db: Db, projectId = 0): { name: string; options: TopicOptions }[] {
  const rows = selectRows<{ name: string; options: string }>(
    db,
    "SELECT * FROM topics WHERE project_id = ?",
    projectId,
  );
  return rows.map(({ name, options }) => ({ name, options: JSON.parse(options) as TopicOptions }));
}

export function requireTopic(db: Db, projectId: number | undefined, typed: string): TopicOptions {
  const topics = listTopics(db, projectId);
  const topic = topics.find(({ name }) => name.toLowerCase() === typed.toLowerCase());
  if (topic) return topic.options;
  const known =
    topics.length > 0 ? `The topics are: ${topics.map(({ name }) => name).join(", ")}` : "`mem topics save` makes one";
  throw new MemError(`there is no topic "${typed}" here. ${known}`);
}

/** With no options, the topic is removed. */
export function saveTopic(db: Db, projectId: number, name: string, options?: TopicOptions): void {
  if (options) run(db, "INSERT OR REPLACE INTO topics VALUES (?, ?, ?)", projectId, name, options);
  else run(db, "DELETE FROM topics WHERE project_id = ? AND name = ?", projectId, name);
}

/** The typed options over those of the topic that they name. */
export function withTopic<Flags extends ProjectFlags & { topic?: Typed }>(
  db: Db,
  flags: Flags,
): Flags & { words?: string } {
  const name = lastTyped(flags.topic);
  if (name === undefined) return flags;
  const { allProjects, ...saved } = requireTopic(db, requireScope(db, flags).project?.id, name);
  return { ...saved, ...(allProjects ? { ...flags, allProjects, project: undefined } : flags) };
}

/** Turns the user's filter options into a `MemoryFilter`, and stores topics, which are options saved under a name. */
import { isAbsolute } from "node:path";
import { MemError, UsageError } from "../../core/errors.ts";
import { MEMORY_KINDS } from "../../core/memory.ts";
import { type Place, pathIn, realPath } from "../../core/place.ts";
import { allValues, lastValue, type OptionValue, parseChoice, parseDate } from "../../core/typed.ts";
import { type ProjectFlags, requireScope, type Scope } from "../../projects/typed.ts";
import { type Db, run, selectRows } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import type { FILTERS } from "./filter-names.ts";
import { readQuestion } from "./question.ts";
import { sortLazily } from "./rank.ts";

/** No project has this id, so a folder with no history matches nothing. */
const NO_PROJECT = 0;
/** A topic's words select at most this many memories: those that match them best. */
const TOPIC_MEMORIES = 300;

type NamedFilters = Partial<Record<(typeof FILTERS)[number], OptionValue>>;
export type FilterFlags = ProjectFlags & NamedFilters & { allProjects?: boolean; topic?: OptionValue };

/** Options are stored as typed, so that `--since 7d` stays relative to today. `words` is the query. */
export type TopicOptions = Omit<FilterFlags, "project" | "topic"> & { words?: string };

export function listTopics(db: Db, projectId: number = NO_PROJECT): { name: string; options: TopicOptions }[] {
  const sql = "SELECT name, options FROM topics WHERE project_id = ?";
  const rows = selectRows<{ name: string; options: string }>(db, sql, projectId);
  return rows.map(({ name, options }) => ({ name, options: JSON.parse(options) as TopicOptions }));
}

export function requireTopic(db: Db, projectId: number | undefined, typed: string): TopicOptions {
  const topics = listTopics(db, projectId);
  const topic = topics.find(({ name }) => name.toLowerCase() === typed.toLowerCase());
  if (topic) return topic.options;
  const names = topics.map(({ name }) => name).join(", ");
  const hint = names ? `The topics are: ${names}` : "`mem topics save` makes one";
  throw new MemError(`there is no topic "${typed}" here. ${hint}`);
}

/** With no options, the topic is removed. */
export function saveTopic(db: Db, projectId: number, name: string, options?: TopicOptions): void {
  if (options) run(db, "INSERT OR REPLACE INTO topics VALUES (?, ?, ?)", projectId, name, options);
  else run(db, "DELETE FROM topics WHERE project_id = ? AND name = ?", projectId, name);
}

/** Adds the saved options of the topic that `--topic` names. Typed options override them. */
export function addTopic(db: Db, flags: FilterFlags): FilterFlags & TopicOptions {
  const name = lastValue(flags.topic);
  if (name === undefined) return flags;
  const { allProjects, ...saved } = requireTopic(db, requireScope(db, flags).project?.id, name);
  return { ...saved, ...flags, ...(allProjects && { allProjects, project: undefined }) };
}

const splitList = (typed?: OptionValue): string[] => allValues(typed).flatMap((text) => text.match(/[^\s,]+/g) ?? []);

export function fromRoot(paths: string[] | undefined, place?: Place): string[] | undefined {
  return paths?.map((path) => (place?.root && isAbsolute(path) && pathIn(place.root, realPath(path))) || path);
}

/** `names` are those of the two options, for the error. */
export function parseRange(names: [string, string], from?: string, to?: string): Pick<MemoryFilter, "since" | "until"> {
  const since = from === undefined ? undefined : parseDate(from, "start");
  const until = to === undefined ? undefined : parseDate(to, "end");
  if ((since ?? -Infinity) > (until ?? Infinity))
    throw new UsageError(`${names[0]} ${from} is after ${names[1]} ${to}`);
  return { since, until };
}

export function parseFilter(db: Db, typed: FilterFlags): Scope & { filter: MemoryFilter } {
  const flags = addTopic(db, typed);
  if (flags.allProjects && flags.project !== undefined)
    throw new UsageError("use --project or --all-projects, not both");
  const scope = requireScope(db, flags);
  const filter: MemoryFilter = {
    projectId: flags.allProjects ? undefined : (scope.project?.id ?? NO_PROJECT),
    kinds: splitList(flags.kind).map((kind) => parseChoice("--kind", kind, MEMORY_KINDS)),
    types: splitList(flags.type),
    concepts: splitList(flags.concept),
    files: fromRoot(allValues(flags.file), scope.place),
    host: lastValue(flags.host),
    branch: lastValue(flags.branch),
    session: lastValue(flags.session),
    ...parseRange(["--since", "--until"], lastValue(flags.since), lastValue(flags.until)),
  };
  if (flags.words) {
    const { ids, shares } = readQuestion(db, flags.words, { projectId: filter.projectId });
    filter.ids = [...sortLazily(ids, (id) => shares[id] ?? 0).take(TOPIC_MEMORIES)];
  }
  return { ...scope, filter };
}

/** From the options by which a user chooses memories to the store's filter. */

import { isAbsolute } from "node:path";
import { parseDate } from "../../core/dates.ts";
import { UsageError } from "../../core/errors.ts";
import { MEMORY_KINDS } from "../../core/memory.ts";
import { type Place, realPath, within } from "../../core/place.ts";
import { allTyped, lastTyped, parseChoice, type Typed } from "../../core/typed.ts";
import { type ProjectFlags, requireScope, type Scope } from "../../projects/typed.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { withTopic } from "../topics.ts";
import type { Filter } from "./filter-names.ts";
import { readQuestion } from "./question.ts";
import { sortLazily } from "./rank.ts";

/** No project has this id, so a folder with no history matches nothing. */
const NO_PROJECT = 0;
/** A topic's words choose this many memories: those that hold the most of them. */
const TOPIC_MEMORIES = 300;

export interface FilterFlags extends ProjectFlags, Partial<Record<Filter, Typed>> {
  allProjects?: boolean;
  topic?: Typed;
}

const splitList = (typed?: Typed): string[] => allTyped(typed).flatMap((text) => text.match(/[^\s,]+/g) ?? []);

export function fromRoot(paths: string[] | undefined, place?: Place): string[] | undefined {
  return paths?.map((path) => (place?.root && isAbsolute(path) && within(place.root, realPath(path))) || path);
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
  const flags = withTopic(db, typed);
  if (flags.allProjects && flags.project !== undefined)
    throw new UsageError("use --project or --all-projects, not both");
  const scope = requireScope(db, flags);
  const filter: MemoryFilter = {
    projectId: flags.allProjects ? undefined : (scope.project?.id ?? NO_PROJECT),
    kinds: splitList(flags.kind).map((kind) => parseChoice("--kind", kind, MEMORY_KINDS)),
    types: splitList(flags.type),
    concepts: splitList(flags.concept),
    files: fromRoot(allTyped(flags.file), scope.place),
    host: lastTyped(flags.host),
    branch: lastTyped(flags.branch),
    session: lastTyped(flags.session),
    ...parseRange(["--since", "--until"], lastTyped(flags.since), lastTyped(flags.until)),
  };
  if (flags.words) {
    const { ids, shares } = readQuestion(db, flags.words, { projectId: filter.projectId });
    filter.ids = [...sortLazily(ids, (id) => shares[id] ?? 0).take(TOPIC_MEMORIES)];
  }
  return { ...scope, filter };
}

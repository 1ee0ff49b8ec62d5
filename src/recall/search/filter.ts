/** From the options by which a user chooses memories to the store's filter. */

import { isAbsolute } from "node:path";
import { parseDate } from "../../core/dates.ts";
import { UsageError } from "../../core/errors.ts";
import { MEMORY_KINDS } from "../../core/memory.ts";
import { realPath, within } from "../../core/place.ts";
import { allTyped, choiceOf, lastTyped, type Typed } from "../../core/typed.ts";
import { type ProjectFlags, type Scope, scopeOf } from "../../projects/typed.ts";
import type { Db } from "../../store/database.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { withTopic } from "../topics.ts";
import type { Filter } from "./filter-names.ts";
import { findByWords } from "./rank.ts";

/** No project has this id, so a folder with no history matches nothing. */
const NO_PROJECT = 0;
const TOPIC_MEMORIES = 300;

export interface FilterFlags extends ProjectFlags, Partial<Record<Filter, Typed>> {
  allProjects?: boolean;
  topic?: Typed;
}

const listed = (typed?: Typed): string[] => allTyped(typed).flatMap((text) => text.match(/[^\s,]+/g) ?? []);

export function filterOf(db: Db, typed: FilterFlags): Scope & { filter: MemoryFilter } {
  const flags = withTopic(db, typed);
  if (flags.allProjects && flags.project !== undefined)
    throw new UsageError("use --project or --all-projects, not both");
  const scope = scopeOf(db, flags);
  const [since, until] = [lastTyped(flags.since), lastTyped(flags.until)];
  const filter: MemoryFilter = {
    projectId: flags.allProjects ? undefined : (scope.project?.id ?? NO_PROJECT),
    kinds: listed(flags.kind).map((kind) => choiceOf("--kind", kind, MEMORY_KINDS)),
    types: listed(flags.type),
    concepts: listed(flags.concept),
    files: allTyped(flags.file).map((path) => (isAbsolute(path) && within(scope.place.root, realPath(path))) || path),
    host: lastTyped(flags.host),
    branch: lastTyped(flags.branch),
    session: lastTyped(flags.session),
    since: since === undefined ? undefined : parseDate(since, "start"),
    until: until === undefined ? undefined : parseDate(until, "end"),
  };
  if (flags.words) filter.ids = findByWords(db, flags.words, filter.projectId, TOPIC_MEMORIES);
  if ((filter.since ?? -Infinity) > (filter.until ?? Infinity))
    throw new UsageError(`--since ${since} is after --until ${until}`);
  return { ...scope, filter };
}

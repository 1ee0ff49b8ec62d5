/** The options by which commands choose memories. */

import { isAbsolute } from "node:path";
import type { Command } from "cac";
import { parseDate } from "../core/dates.ts";
import { UsageError } from "../core/errors.ts";
import { MEMORY_KINDS } from "../core/memory.ts";
import { realPath, within } from "../core/place.ts";
import type { Db } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { PROJECT_OPTION, type ProjectFlags, type Scope, scopeOf } from "./context.ts";

/** No project has this id, so a folder with no history matches nothing. */
const NO_PROJECT = 0;

/** Digits arrive as a number, and a repeated option as a list. */
type Typed = string | number | (string | number)[];

export interface FilterFlags
  extends ProjectFlags,
    Partial<Record<"kind" | "type" | "concept" | "file" | "host" | "branch" | "session" | "since" | "until", Typed>> {
  allProjects?: boolean;
}

export function withFilters(command: Command): Command {
  return command
    .option(...PROJECT_OPTION)
    .option("--all-projects", "Use every project")
    .option("--kind <kinds>", "Only passage, observation or summary")
    .option("--type <types>", "Only these types, such as decision,bugfix or prompt")
    .option("--concept <concepts>", "Only these concepts, such as gotcha")
    .option("--file <path>", "Only about this file, folder or glob, from the project's root")
    .option("--host <host>", "Only from this host, such as codex")
    .option("--branch <branch>", "Only from this git branch")
    .option("--session <id>", "Only from this session")
    .option("--since <date>", "From this date on, such as 2027-01-31, yesterday or 7d")
    .option("--until <date>", "Up to and including this date");
}

const all = (typed: Typed = []): string[] => [typed].flat().map(String);
const last = (typed?: Typed): string | undefined => all(typed).at(-1);
const listed = (typed?: Typed): string[] => all(typed).flatMap((text) => text.match(/[^\s,]+/g) ?? []);

/** The one of `choices` that the user typed for `option`. */
export function choiceOf<Choice extends string>(option: string, typed: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((known) => known === typed.toLowerCase());
  if (!choice) throw new UsageError(`${option} cannot be "${typed}". Use one of: ${choices.join(", ")}`);
  return choice;
}

export function countOf(option: string, typed: Typed | undefined, least: number): number | undefined {
  const text = last(typed);
  if (text === undefined) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new UsageError(`${option} cannot be "${text}". Use a whole number from ${least} up`);
}

export function filterOf(db: Db, flags: FilterFlags): Scope & { filter: MemoryFilter } {
  if (flags.allProjects && flags.project !== undefined)
    throw new UsageError("use --project or --all-projects, not both");
  const scope = scopeOf(db, flags);
  const [since, until] = [last(flags.since), last(flags.until)];
  const filter: MemoryFilter = {
    projectId: flags.allProjects ? undefined : (scope.project?.id ?? NO_PROJECT),
    kinds: listed(flags.kind).map((kind) => choiceOf("--kind", kind, MEMORY_KINDS)),
    types: listed(flags.type),
    concepts: listed(flags.concept),
    files: all(flags.file).map((path) => (isAbsolute(path) && within(scope.place.root, realPath(path))) || path),
    host: last(flags.host),
    branch: last(flags.branch),
    session: last(flags.session),
    since: since === undefined ? undefined : parseDate(since, "start"),
    until: until === undefined ? undefined : parseDate(until, "end"),
  };
  if ((filter.since ?? -Infinity) > (filter.until ?? Infinity))
    throw new UsageError(`--since ${since} is after --until ${until}`);
  return { ...scope, filter };
}

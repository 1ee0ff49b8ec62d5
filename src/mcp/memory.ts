/** The tools that read a memory by its id, or give the briefing. */
import { nextBriefing } from "../capture/brief.ts";
import { parseDate } from "../core/dates.ts";
import { MemError, UsageError } from "../core/errors.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { clip } from "../core/text.ts";
import { readRecords, renderRecords } from "../history/record.ts";
import { readTimeline, renderTimeline } from "../history/timeline.ts";
import { projectById } from "../projects/projects.ts";
import { noteOpened } from "../recall/inject/shown.ts";
import { readTokens } from "../recall/label.ts";
import { search } from "../recall/search/search.ts";
import { type Db, openForReading } from "../store/database.ts";
import { memoriesById, parseId, requireMemory } from "../store/memories.ts";
import { choice, count, flag, id, list, required, text } from "./parameters.ts";
import { type Caller, explainExclusion, listProjectChoices, resolveCallScope, type Scope } from "./scope.ts";
import { history } from "./search.ts";
import { REPLY_BYTES, tool } from "./tool.ts";

/** What a record may take beyond the cost that its search row stated, for its heading and evidence. */
const EVIDENCE_BYTES = 2000;

/** Why this memory cannot be given, or undefined. An id reaches every project that `mem` is on in, unless one is named. */
function explainRefusal(db: Db, memory: Memory, caller: Caller, scope?: Scope): string | undefined {
  const project = projectById(db, memory.projectId);
  const refusal = project && explainExclusion(db, project, caller);
  if (refusal) return `#${memory.id} is in a project where mem is off: ${refusal}`;
  if (!scope || memory.scope === "user" || scope.project?.id === memory.projectId) return undefined;
  return `#${memory.id} is in ${memory.project}, not in ${(scope.project ?? scope.place).name}`;
}

export function requireAllowed(db: Db, typed: string, caller: Caller, scope?: Scope): Memory {
  const memory = requireMemory(db, typed);
  const objection = explainRefusal(db, memory, caller, scope);
  if (objection) throw new MemError(objection);
  return memory;
}

const findNamedScope = (db: Db, caller: Caller, typed?: string): Scope | undefined =>
  typed && typed !== "*" ? resolveCallScope(db, caller, typed) : undefined;

export const observationsTool = tool({
  name: "get_observations",
  description: "Full records with their evidence. Batch the ids in one call.",
  parameters: {
    ids: required(list({ type: "array", items: { type: "number" } })),
    full: flag("Longer evidence"),
    orderBy: choice({ date_desc: -1, date_asc: 1 }),
    limit: count(1),
    project: text(),
  },
  run({ ids: typed, full, orderBy = 0, limit, project }, caller) {
    const ids = [...new Set(typed.map(parseId))];
    if (ids.length === 0) throw new UsageError("ids must hold at least one id");
    using db = openForReading();
    const scope = findNamedScope(db, caller, project);
    const found = Map.groupBy(memoriesById(db, ids), (memory) => explainRefusal(db, memory, caller, scope) ?? "");
    const memories = (found.get("") ?? []).sort((a, b) => orderBy * (a.time - b.time)).slice(0, limit);
    const missing = ids.filter((wanted) => ![...found.values()].flat().some((memory) => memory.id === wanted));
    const problems = [...(missing.length > 0 ? [`there is no memory #${missing.join(", #")}`] : []), ...found.keys()];
    const problem = clip(quote(problems.filter(Boolean).join("; ")), 2000);
    if (memories.length === 0) throw new MemError(problem);
    const stated = memories.reduce((sum, memory) => sum + 4 * readTokens(memory) + EVIDENCE_BYTES, 0);
    const records = renderRecords(readRecords(db, memories, caller.here), {
      budgetBytes: full ? REPLY_BYTES : Math.min(stated, REPLY_BYTES),
      more: (cut) =>
        full && memories.length === 1
          ? `Shortened. The rest is printed by the command: mem show --full ${cut}`
          : `Shortened or left out: ${cut.join(", ")}. For more, ask for ${memories.length > 1 ? "fewer ids" : "it"} with full: true.`,
    });
    noteOpened(db, memories);
    const projects = [...new Set(memories.map((memory) => memory.project))].join(", ");
    return history(projects, records) + (problem && `\nNot given: ${problem}.`);
  },
});

/** The best match of a query, or what was recorded at a time: the first from then on, else the last before it. */
async function findAnchor(
  db: Db,
  caller: Caller,
  { project }: Scope,
  query?: string,
  date?: string,
): Promise<Memory | undefined> {
  const since = date ? parseDate(date, "start") : undefined;
  const tries = date ? [{ since, order: "oldest" as const }, { order: "newest" as const }] : [{ text: query }];
  for (const filter of project ? tries : []) {
    const [hit] = (await search(db, caller.settings, { ...filter, projectId: project?.id, limit: 1 })).hits;
    if (hit) return hit.memory;
  }
  return undefined;
}

export const timelineTool = tool({
  name: "timeline",
  description: "What came before and after a memory: its id as anchor, or a query's best match.",
  parameters: { anchor: id(), query: text(), depth_before: count(0), depth_after: count(0), project: text() },
  async run({ anchor, query, depth_before: before, depth_after: after, project }, caller) {
    // Ids start at 1, so 0 is a model filling in every parameter.
    const given = anchor === "0" ? undefined : anchor;
    if (!given && !query) throw new UsageError("give anchor (a memory's id) or query");
    using db = openForReading();
    const memory =
      given && !/^\d{4}-/.test(given)
        ? requireAllowed(db, given, caller, findNamedScope(db, caller, project))
        : await findAnchor(db, caller, resolveCallScope(db, caller, project), query, given);
    if (!memory) return "Nothing found to start the timeline from.";
    const timeline = readTimeline(db, memory, { before, after }, caller.here);
    const around = (end: number): string => `timeline with anchor ${end}`;
    return history(memory.project, renderTimeline(timeline, { budgetBytes: REPLY_BYTES, tokens: true, around }));
  },
});

export const briefingTool = tool({
  name: "briefing",
  description:
    "The project's rules, open work and traps. Call once, unless the session began with a [mem:begin] block.",
  parameters: { project: text() },
  async run(values, caller) {
    using db = openForReading();
    const { project, place } = resolveCallScope(db, caller, values.project);
    const briefing = project && (await nextBriefing(db, caller.settings, project, place)).text;
    return (
      briefing || quote(`There is nothing to tell about ${place.name} yet.${listProjectChoices(db, caller, project)}`)
    );
  },
});

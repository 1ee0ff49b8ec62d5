/** The tools that read or change a memory by its id, and save a new one. */
import { wakeDrain } from "../capture/wake.ts";
import { parseDate } from "../core/dates.ts";
import { MemError, UsageError } from "../core/errors.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { clip } from "../core/text.ts";
import { closeAsAgent, describeSaved, NOTE_ROLES, type Note, remember } from "../curate/remember.ts";
import { readRecords, renderRecords } from "../history/record.ts";
import { readTimeline, renderTimeline } from "../history/timeline.ts";
import { projectById } from "../projects/projects.ts";
import type { Scope } from "../projects/typed.ts";
import { noteOpened } from "../recall/inject/audience.ts";
import { readTokens } from "../recall/label.ts";
import { fromRoot } from "../recall/search/filter.ts";
import { type Query, search } from "../recall/search/search.ts";
import { memoriesById, parseId, requireMemory } from "../store/memories.ts";
import { choice, count, flag, id, list, PATHS, required, text } from "./parameters.ts";
import { explainExclusion, requireCallScope, type StoreCaller } from "./scope.ts";
import { frameHistory, REPLY_BYTES, storeTool } from "./tool.ts";

/** What a record may take beyond the cost that its search row stated, for its heading and evidence. */
const EVIDENCE_BYTES = 2000;

/** Why this memory cannot be given, or undefined. An id reaches every project that `mem` is on in, unless one is named. */
function explainRefusal(caller: StoreCaller, memory: Memory, scope?: Scope): string | undefined {
  const project = projectById(caller.db, memory.projectId);
  const refusal = project && explainExclusion(caller, project);
  if (refusal) return `#${memory.id} is in a project where mem is off: ${refusal}`;
  if (!scope || memory.scope === "user" || scope.project?.id === memory.projectId) return undefined;
  return `#${memory.id} is in ${memory.project}, not in ${(scope.project ?? scope.place).name}`;
}

function requireAllowed(caller: StoreCaller, typed: string, scope?: Scope): Memory {
  const memory = requireMemory(caller.db, typed);
  const refusal = explainRefusal(caller, memory, scope);
  if (refusal) throw new MemError(refusal);
  return memory;
}

const findNamedScope = (caller: StoreCaller, typed?: string): Scope | undefined =>
  typed && typed !== "*" ? requireCallScope(caller, typed) : undefined;

export const observationsTool = storeTool({
  name: "get_observations",
  description: "Full records with their evidence. Batch the ids in one call.",
  parameters: {
    ids: required(list({ type: "array", items: { type: "number" } })),
    full: flag("Longer evidence"),
    orderBy: choice(["date_desc", "date_asc"]),
    limit: count(1),
    project: text(),
  },
  run({ ids: typed, full, orderBy, limit, project }, caller) {
    const ids = [...new Set(typed.map(parseId))];
    if (ids.length === 0) throw new UsageError("ids must hold at least one id");
    const scope = findNamedScope(caller, project);
    const found = memoriesById(caller.db, ids);
    const missing = ids.filter((wanted) => !found.some((memory) => memory.id === wanted));
    const refusals = found.map((memory) => explainRefusal(caller, memory, scope));
    const problems = [missing.length > 0 && `there is no memory #${missing.join(", #")}`, ...refusals];
    const problem = clip(quote(problems.filter(Boolean).join("; ")), 2000);
    const allowed = found.filter((_, index) => !refusals[index]);
    if (allowed.length === 0) throw new MemError(problem);
    if (orderBy) allowed.sort((a, b) => (orderBy === "date_asc" ? a.time - b.time : b.time - a.time));
    const memories = allowed.slice(0, limit);
    const stated = memories.reduce((sum, memory) => sum + 4 * readTokens(memory) + EVIDENCE_BYTES, 0);
    const budgetBytes = full ? REPLY_BYTES : Math.min(stated, REPLY_BYTES);
    const more = (cut: number[]): string =>
      full && memories.length === 1
        ? `Shortened. The rest is printed by the command: mem show --full ${cut}`
        : `Shortened or left out: ${cut.join(", ")}. For more, ask for ${memories.length > 1 ? "fewer ids" : "it"} with full: true.`;
    const records = renderRecords(readRecords(caller.db, memories, caller.here), { budgetBytes, more });
    noteOpened(caller.db, memories);
    const projects = [...new Set(memories.map((memory) => memory.project))].join(", ");
    return frameHistory(projects, records) + (problem && `\nNot given: ${problem}.`);
  },
});

export const timelineTool = storeTool({
  name: "timeline",
  description: "What came before and after a memory: its id as anchor, or a query's best match.",
  parameters: { anchor: id(), query: text(), depth_before: count(0), depth_after: count(0), project: text() },
  async run({ anchor, query, depth_before: before, depth_after: after, project }, caller) {
    async function findOne(wanted: Query): Promise<Memory | undefined> {
      const projectId = requireCallScope(caller, project).project?.id ?? 0;
      return (await search(caller.db, caller.settings, { ...wanted, projectId, limit: 1 })).hits[0]?.memory;
    }
    let memory: Memory | undefined;
    // For a date, the first memory from then on, or else the last before it.
    const since = anchor && /^\d{4}-/.test(anchor) ? parseDate(anchor, "start") : undefined;
    if (since !== undefined)
      memory = (await findOne({ since, order: "oldest" })) ?? (await findOne({ order: "newest" }));
    else if (anchor) memory = requireAllowed(caller, anchor, findNamedScope(caller, project));
    else if (query) memory = await findOne({ text: query });
    else throw new UsageError("give anchor (a memory's id) or query");
    if (!memory) return "Nothing found to start the timeline from.";
    const timeline = readTimeline(caller.db, memory, { before, after }, caller.here);
    const around = (end: number): string => `timeline with anchor ${end}`;
    return frameHistory(memory.project, renderTimeline(timeline, { budgetBytes: REPLY_BYTES, tokens: true, around }));
  },
});

export const rememberTool = storeTool({
  name: "remember",
  description:
    "Save one sentence that stands alone, for later sessions. A rule is how the user wants you to work in later tasks too, not an order for this one.",
  writes: true,
  parameters: {
    text: required(text()),
    role: choice(NOTE_ROLES),
    quote: text("The user's exact words. Needed to save or end a rule"),
    replaces: id("Id that this corrects"),
    retire: id("Id that no longer holds; text says why"),
    done: id("Id of a finished todo"),
    title: text(),
    type: text(),
    files: list({ type: "string" }, PATHS),
    project: text(),
  },
  async run({ replaces, retire, done, project, files, ...given }, caller) {
    const scope = requireCallScope(caller, project);
    // A mistyped id must not rewrite another project's history.
    const [old, retired, finished] = [replaces, retire, done].map((typed) =>
      typed ? requireAllowed(caller, typed, scope) : undefined,
    );
    const closed = finished ?? retired;
    const note: Note = { ...given, ...scope, files: fromRoot(files, scope.place), replaces: old?.id, by: "agent" };
    const reply = closed
      ? closeAsAgent(caller.db, closed, { reason: note.text, quote: note.quote, done: closed === finished })
      : await describeSaved(caller.db, remember(caller.db, note), note);
    wakeDrain();
    return quote(reply);
  },
});

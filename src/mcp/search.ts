import { quote } from "../core/frame.ts";
import type { MemoryKind } from "../core/memory.ts";
import { listProjects } from "../projects/projects.ts";
import { fromRoot, parseRange } from "../recall/search/filter.ts";
import { renderHits } from "../recall/search/render.ts";
import { PAGE_CHARS, type Query, search } from "../recall/search/search.ts";
import { choice, count, list, PATHS, text } from "./parameters.ts";
import { explainExclusion, listProjectChoices, requireCallScope } from "./scope.ts";
import { frameHistory, REPLY_BYTES, storeTool } from "./tool.ts";

const MAX_HITS = 200;
const ORDERS = { relevance: "relevance", date_desc: "newest", date_asc: "oldest" } as const;

/** claude-mem's names for what it searches, and ours, in the singular or the plural. */
const KINDS: [name: RegExp, kind: MemoryKind][] = [
  [/^observations?$/, "observation"],
  [/^(sessions?|summary|summaries)$/, "summary"],
  [/^passages?$/, "passage"],
];

/** Wordings that came in one string: each in quotes, or else one to a line. */
const WORDINGS = /"(?:[^"\\]|\\.)*"(?=\s*(?:,|$))|[^\s,].*/g;

/** `type` holds kinds or types. A filter cannot say "this kind or that type", so a mix of the two takes the kinds. */
function parseTypes(type: string[] = [], observed: string[] = []): Pick<Query, "kinds" | "types"> {
  const words = type.map((word) => word.toLowerCase().replace(/^prompts$/, "prompt")).filter((word) => word !== "all");
  const findKind = (word: string): MemoryKind | undefined => KINDS.find(([name]) => name.test(word))?.[1];
  if (!words.some(findKind)) return { types: [...words, ...observed] };
  const kinds = words.map((word) => findKind(word) ?? (word === "prompt" ? "passage" : "observation"));
  return { kinds, types: observed };
}

export const searchTool = storeTool({
  name: "search",
  description:
    "Search earlier sessions: decisions, fixes, commands, values, conversation. Send the words that the session would have used (names, error text), in 2-3 wordings at once. Each row states its fact. No query lists recent work.",
  parameters: {
    query: text(),
    queries: list({ type: "array", items: { type: "string" }, description: "Other wordings" }, WORDINGS),
    project: text("Name or folder; * for all. Default: the current one"),
    type: list({ type: "string", description: "observations, sessions or prompts" }),
    obs_type: list({ type: "string", description: "E.g. bugfix,rule,todo" }),
    concepts: list({ type: "string" }),
    files: list({ type: "string", description: "Paths or globs" }, PATHS),
    platformSource: text("Host, e.g. codex"),
    branch: text(),
    dateStart: text("2027-01-31 or 7d"),
    dateEnd: text(),
    orderBy: choice(["relevance", "date_desc", "date_asc"]),
    limit: count(1),
    offset: count(0),
  },
  async run({ project, limit, offset, ...values }, caller) {
    const scope = project === "*" ? undefined : requireCallScope(caller, project);
    const place = scope?.place ?? caller.here;
    const range = parseRange(["dateStart", "dateEnd"], values.dateStart, values.dateEnd);
    const name = scope ? (scope.project ?? scope.place).name : "every project";
    if (scope && !scope.project) return quote(`Nothing has been recorded in ${name} yet.${listProjectChoices(caller)}`);
    const excluded = scope ? [] : listProjects(caller.db).filter((each) => explainExclusion(caller, each));
    const results = await search(caller.db, caller.settings, {
      ...parseTypes(values.type, values.obs_type),
      ...range,
      text: values.query === "*" ? "" : values.query,
      or: values.queries,
      projectId: scope?.project?.id,
      exceptProjects: excluded.map(({ id }) => id),
      concepts: values.concepts,
      files: fromRoot(values.files, place),
      host: values.platformSource?.replace(/^claude$/i, "claude-code"),
      branch: values.branch,
      order: values.orderBy && ORDERS[values.orderBy],
      limit: limit && Math.min(limit, MAX_HITS),
      offset,
      pageChars: PAGE_CHARS,
      place: place?.kind === "gone" ? undefined : place,
    });
    const warning = results.warning ? `\n${quote(results.warning)}` : "";
    const wider = scope ? ' project "*" searches all projects.' : "";
    if (results.hits.length === 0) return quote(`Nothing ${offset ? "more " : ""}found in ${name}.${wider}`) + warning;
    const more = (next: number): string => `More: search with offset ${next}. In full: get_observations.`;
    const rows = renderHits(results, { budgetBytes: REPLY_BYTES, tokens: true, projects: !scope, more });
    return frameHistory(name, rows) + warning;
  },
});

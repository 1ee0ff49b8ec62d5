/** A stand-up from stored facts: done, next and blocked, within a budget of words. It asks no model. */
import { BUILTIN, readFields } from "../core/facts.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { parseSummary } from "../core/summary.ts";
import { byteLength, clip, plural } from "../core/text.ts";
import { formatDay, MINUTE_MS } from "../core/time.ts";
import { splitSentences } from "../observe/builtin/prose.ts";
import { mayTell } from "../recall/proved.ts";
import type { Db } from "../store/database.ts";
import { quotesForgotten } from "../store/erase.ts";
import { buildWhere, type MemoryFilter } from "../store/filter.ts";
import { IS_ABANDONED } from "./abandoned.ts";
import { section } from "./layout.ts";
import { selectFacts } from "./queries.ts";
import { describeSessions } from "./sessions.ts";
import { taskText } from "./todos.ts";

/** For each day with work, and for all projects together. The rest of 150 is for the title. */
const WORDS_PER_DAY = 138;
const ITEM_CHARS = 120;
/** "Done." and "All tests are green." say nothing. */
const SENTENCE_MIN_BYTES = 32;
const HEADING_WORDS = 6;

export interface ProjectRecap {
  project: string;
  sessions: number;
  hosts: string[];
  /** `more` counts the items that did not fit. */
  sections: { heading: string; items: { id: number; time: number; text: string }[]; more: number }[];
}

/** The start of the last working day before today, so that Monday's recap covers Friday. */
export function lastWorkday(now: number = Date.now()): number {
  const today = new Date(now);
  const back = [2, 3][today.getDay()] ?? 1;
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - back).getTime();
}

function describe(memory: Memory): string {
  const { kind, role, observer, title, text } = memory;
  if (role === "todo") return taskText(memory);
  if (kind === "summary") return (observer !== BUILTIN && parseSummary(text).completed) || `Worked on: ${title}`;
  if (role === "commit" && !memory.editedAt) return readFields(memory, "commit").message ?? title;
  return (
    splitSentences(title).find((sentence) => byteLength(sentence) > SENTENCE_MIN_BYTES) ??
    (readFields(memory, "outcome").request || title)
  );
}

type Item = { memory: Memory; heading: string; rank: number; text: string };

/**
 * One session's items, each with its place in the queue for the budget. Work is told once: by its commits and the last
 * outcome after them, else by the session's summary.
 */
function listItems(db: Db, session: Memory[]): Item[] {
  const current = session.filter((memory) => memory.status === "current" && !quotesForgotten(memory));
  const having = (role: Memory["role"]): Memory[] => current.filter((memory) => memory.role === role);
  const [commits, summaries] = [having("commit"), current.filter(({ kind }) => kind === "summary")];
  const last = having("outcome").findLast(({ time }) => time > (commits.at(-1)?.time ?? 0) + MINUTE_MS);
  const [cut] = last?.sessionId && !readFields(last, "outcome").result ? describeSessions(db, [last.sessionId]) : [];
  const isCut = cut?.state === "unfinished" || cut?.state === "running";
  const item = (memory: Memory, heading: string, rank: number, text = describe(memory)): Item => ({
    memory,
    heading,
    rank,
    text,
  });
  const items = commits.map((memory, at) => item(memory, "Done", at));
  if (last)
    items.push(
      isCut ? item(last, "Next", 0, `Finish: ${summaries.at(-1)?.title ?? cut.request}`) : item(last, "Done", 1.5),
    );
  if (!session.some(({ role }) => role === "outcome" || role === "commit"))
    items.push(...summaries.map((memory) => item(memory, "Done", 3.5)));
  for (const [at, todo] of having("todo").filter(mayTell).entries())
    items.push(readFields(todo, "todo").source === "failure" ? item(todo, "Blocked", -1) : item(todo, "Next", 2 * at));
  return items;
}

/** Of this user's own sessions. The project that was worked on last comes first. */
export function recap(db: Db, filter: MemoryFilter): ProjectRecap[] {
  const { sql, params } = buildWhere(filter);
  const ids = `SELECT id FROM memories m INDEXED BY memories_by_role WHERE role IN ('outcome', 'commit', 'todo') AND ${sql}
    AND (role != 'todo' OR NOT ${IS_ABANDONED})
    UNION ALL SELECT id FROM memories m INDEXED BY memories_summaries WHERE kind = 'summary' AND ${sql}`;
  const all = selectFacts(db, `m.id IN (${ids}) AND m.provenance != 'teammate'`, ...params, ...params);
  const sessions = [...Map.groupBy(all, ({ sessionId, projectId }) => `${projectId} ${sessionId}`).values()];
  const queue = sessions
    .reverse()
    .flatMap((session) => listItems(db, session))
    .sort((a, b) => a.rank - b.rank);

  let room = WORDS_PER_DAY * new Set(all.map(({ time }) => formatDay(time))).size;
  const [chosen, opened] = [new Map<Memory, string>(), new Set<string>()];
  for (const { memory, heading, text: whole } of queue) {
    const text = clip(quote(whole), ITEM_CHARS);
    const headings = [memory.project, `${memory.project} ${heading}`].filter((key) => !opened.has(key));
    const cost = `- ${text} (id)`.split(" ").length + headings.length * HEADING_WORDS;
    if (cost > room || opened.has(text)) continue;
    room -= cost;
    chosen.set(memory, text);
    for (const key of [...headings, text]) opened.add(key);
  }
  const projects = [...Map.groupBy(all.toReversed(), ({ project }) => project)].filter(([name]) => opened.has(name));
  return projects.map(([project, own]) => ({
    project,
    sessions: new Set(own.flatMap(({ sessionId }) => sessionId ?? [])).size,
    hosts: [...new Set(own.flatMap(({ host }) => host ?? []))],
    sections: ["Done", "Next", "Blocked"].flatMap((heading) => {
      const due = queue.flatMap((item) =>
        item.heading === heading && item.memory.project === project ? item.memory : [],
      );
      const told = due.filter((memory) => chosen.has(memory)).sort((a, b) => a.time - b.time || a.id - b.id);
      const items = told.map((memory) => ({ id: memory.id, time: memory.time, text: chosen.get(memory) ?? "" }));
      return items.length > 0 ? { heading, items, more: due.length - items.length } : [];
    }),
  }));
}

/** As Markdown. */
export function renderRecap({ project, sessions, hosts, sections }: ProjectRecap): string {
  const blocks = sections.flatMap(({ heading, items, more }) =>
    section(
      more > 0 ? `${heading} (${items.length} of ${items.length + more})` : heading,
      items.map(({ id, text }) => `- ${text} (#${id})`),
    ),
  );
  const where = sessions > 0 ? `: ${plural(sessions, "session")} in ${hosts.join(", ")}` : "";
  return [`## ${quote(project)}${where}`, ...blocks].join("\n\n");
}

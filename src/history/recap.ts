/** A stand-up report from stored facts: done, next and blocked, within a budget of words. It uses no model. */

import { quote, quoteStart, section } from "../core/frame.ts";
import { BUILTIN, type Memory, readFields } from "../core/memory.ts";
import { parseSummary } from "../core/summary.ts";
import { plural } from "../core/text.ts";
import { formatDay, MINUTE_MS } from "../core/time.ts";
import { splitSentences } from "../observe/builtin/prose.ts";
import { mayTell } from "../recall/label.ts";
import type { Db } from "../store/database.ts";
import { quotesForgotten } from "../store/erase.ts";
import { buildWhere, type MemoryFilter } from "../store/filter.ts";
import { IS_ABANDONED } from "./abandoned.ts";
import { selectFacts } from "./queries.ts";
import { describeSessions } from "./sessions.ts";
import { taskText } from "./todos.ts";

/** Per day with work, for all projects together. With the title, a recap stays under 150 words a day. */
const WORDS_PER_DAY = 138;
const ITEM_CHARS = 120;
/** A shorter sentence, such as "Done." or "All tests are green.", does not say what was done. */
const SENTENCE_MIN_BYTES = 32;
const HEADING_WORDS = 6;

type RecapLine = { id: number; time: number; text: string };

export interface ProjectRecap {
  project: string;
  sessions: number;
  hosts: string[];
  /** `more` counts the items that did not fit. */
  sections: { heading: string; items: RecapLine[]; more: number }[];
}

/** The start of the last working day before today, so that Monday's recap covers Friday. */
export function lastWorkday(now: number = Date.now()): number {
  const today = new Date(now);
  // On a Sunday that is two days back, and on a Monday three.
  const daysBack = [2, 3][today.getDay()] ?? 1;
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysBack).getTime();
}

function describe(memory: Memory): string {
  const { kind, role, observer, title, text } = memory;
  if (role === "todo") return taskText(memory);
  if (kind === "summary") return (observer !== BUILTIN && parseSummary(text).completed) || `Worked on: ${title}`;
  if (role === "commit" && !memory.editedAt) return readFields(memory, "commit").message ?? title;
  const sentence = splitSentences(title).find((each) => Buffer.byteLength(each) > SENTENCE_MIN_BYTES);
  return sentence ?? (readFields(memory, "outcome").request || title);
}

/** Items of a lower `rank` get the budget first. */
type Item = { memory: Memory; heading: string; rank: number; text?: string };

/** One session's items. Its work is told once: by its commits and the last outcome after them, else by its summary. */
function listItems(db: Db, session: Memory[]): Item[] {
  const current = session.filter((memory) => memory.status === "current" && !quotesForgotten(memory));
  const having = (role: Memory["role"]): Memory[] => current.filter((memory) => memory.role === role);
  const [commits, summaries] = [having("commit"), current.filter(({ kind }) => kind === "summary")];
  const last = having("outcome").findLast(({ time }) => time > (commits.at(-1)?.time ?? 0) + MINUTE_MS);
  const [cut] = last?.sessionId && !readFields(last, "outcome").result ? describeSessions(db, [last.sessionId]) : [];
  const isCut = cut?.state === "unfinished" || cut?.state === "running";
  const items = commits.map((memory, rank): Item => ({ memory, heading: "Done", rank }));
  const finish = `Finish: ${summaries.at(-1)?.title ?? cut?.request}`;
  if (last && isCut) items.push({ memory: last, heading: "Next", rank: 0, text: finish });
  if (last && !isCut) items.push({ memory: last, heading: "Done", rank: 1.5 });
  if (!session.some(({ role }) => role === "outcome" || role === "commit"))
    items.push(...summaries.map((memory) => ({ memory, heading: "Done", rank: 3.5 })));
  for (const [at, memory] of having("todo").filter(mayTell).entries()) {
    const isBlocked = readFields(memory, "todo").source === "failure";
    items.push(isBlocked ? { memory, heading: "Blocked", rank: -1 } : { memory, heading: "Next", rank: 2 * at });
  }
  return items;
}

/** Leaves out teammates' work. The project that was worked on last comes first. */
export function recap(db: Db, filter: MemoryFilter): ProjectRecap[] {
  const { sql, params } = buildWhere(filter);
  const ids = `SELECT id FROM memories m INDEXED BY memories_by_role WHERE role IN ('outcome', 'commit', 'todo') AND ${sql}
    AND (role != 'todo' OR NOT ${IS_ABANDONED})
    UNION ALL SELECT id FROM memories m INDEXED BY memories_summaries WHERE kind = 'summary' AND ${sql}`;
  const all = selectFacts(db, `m.id IN (${ids}) AND m.provenance != 'teammate'`, ...params, ...params);
  const sessions = [...Map.groupBy(all, ({ sessionId, projectId }) => `${projectId} ${sessionId}`).values()];
  const queue = sessions.reverse().flatMap((session) => listItems(db, session));
  queue.sort((a, b) => a.rank - b.rank);

  let room = WORDS_PER_DAY * new Set(all.map(({ time }) => formatDay(time))).size;
  const [chosen, printed] = [new Map<Memory, RecapLine>(), new Set<string>()];
  for (const { memory, heading, text: whole = describe(memory) } of queue) {
    const text = quoteStart(whole, ITEM_CHARS);
    const headings = [memory.project, `${memory.project} ${heading}`].filter((key) => !printed.has(key));
    const cost = `- ${text} (id)`.split(" ").length + headings.length * HEADING_WORDS;
    if (cost > room || printed.has(text)) continue;
    room -= cost;
    chosen.set(memory, { id: memory.id, time: memory.time, text });
    for (const key of [...headings, text]) printed.add(key);
  }
  const projects = [...Map.groupBy(all.toReversed(), ({ project }) => project)].filter(([name]) => printed.has(name));
  return projects.map(([project, own]) => ({
    project,
    sessions: new Set(own.flatMap(({ sessionId }) => sessionId ?? [])).size,
    hosts: [...new Set(own.flatMap(({ host }) => host ?? []))],
    sections: ["Done", "Next", "Blocked"].flatMap((heading) => {
      const due = queue.filter((item) => item.heading === heading && item.memory.project === project);
      const items = due.flatMap(({ memory }) => chosen.get(memory) ?? []);
      items.sort((a, b) => a.time - b.time || a.id - b.id);
      return items.length > 0 ? { heading, items, more: due.length - items.length } : [];
    }),
  }));
}

/** As Markdown. */
export function renderRecap({ project, sessions, hosts, sections }: ProjectRecap): string {
  const blocks = sections.flatMap(({ heading, items, more }) => {
    const lines = items.map(({ id, text }) => `- ${text} (#${id})`);
    return section(more > 0 ? `${heading} (${items.length} of ${items.length + more})` : heading, lines);
  });
  const where = sessions > 0 ? `: ${plural(sessions, "session")} in ${hosts.join(", ")}` : "";
  return [`## ${quote(project)}${where}`, ...blocks].join("\n\n");
}

/** A stand-up from stored facts: done, next and blocked, within a budget of words. It asks no model. */
import { fieldsOf } from "../core/facts.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { parseSummary } from "../core/summary.ts";
import { clip, plural } from "../core/text.ts";
import { dayOf } from "../core/time.ts";
import { splitSentences } from "../observe/builtin/prose.ts";
import { mayTell } from "../recall/proved.ts";
import type { Db } from "../store/database.ts";
import { type MemoryFilter, whereOf } from "../store/filter.ts";
import { type MemoryRow, SELECT_MEMORIES, toMemory } from "../store/memories.ts";
import { section } from "./layout.ts";
import { describeSessions } from "./sessions.ts";
import { taskText } from "./todos.ts";

/** For each day with work, and for all projects together. The rest of 150 is for the title. */
const WORDS_PER_DAY = 138;
const ITEM_CHARS = 120;
const HEADING_WORDS = { project: 7, section: 4 };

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

function word(memory: Memory): string {
  if (memory.role === "todo") return taskText(memory);
  const { request, result } = fieldsOf(memory, "outcome");
  const report = memory.kind === "summary" ? parseSummary(memory.text).completed : (result ?? memory.title);
  // "Done." and "All green." say nothing.
  const telling = splitSentences(report).find((sentence) => Buffer.byteLength(sentence) > 24);
  return fieldsOf(memory, "commit").message ?? telling ?? (request || memory.title);
}

/** Work is told once: by its commit, else by its outcome, else by its session's summary. The weightiest comes first. */
function sortOut(db: Db, memories: Memory[]): [heading: string, memories: Memory[]][] {
  const current = memories.filter(({ status }) => status === "current").reverse();
  const bySession = Map.groupBy(memories, ({ sessionId }) => sessionId);
  const sessions = describeSessions(
    db,
    [...bySession.keys()].filter((id) => id !== null),
  );
  const cutShort = new Set<number | null>(
    sessions.flatMap(({ state, rowId }) => (state === "unfinished" || state === "running" ? rowId : [])),
  );
  const isDone = ({ kind, role, sessionId, time, text }: Memory): boolean => {
    const session = bySession.get(sessionId) ?? [];
    if (role === "outcome") return !session.some((other) => other.role === "commit" && other.time >= time - 60_000);
    if (kind !== "summary") return role === "commit";
    return (
      parseSummary(text).completed !== "" &&
      !cutShort.has(sessionId) &&
      session.every((other) => other.role !== "outcome" && other.role !== "commit")
    );
  };
  const isBlocked = (todo: Memory): boolean => fieldsOf(todo, "todo").source === "failure";
  const todos = current
    .filter((memory) => memory.role === "todo" && mayTell(memory))
    .sort((a, b) => b.weight - a.weight || a.id - b.id);
  // One item of each session comes before a second of any.
  const turns = [...Map.groupBy(current.filter(isDone), ({ sessionId }) => sessionId).values()];
  const done = turns.flatMap((own) => [...own.reverse().entries()]).sort(([a], [b]) => a - b);
  return [
    ["Done", done.map(([, memory]) => memory)],
    ["Next", todos.filter((todo) => !isBlocked(todo))],
    ["Blocked", todos.filter(isBlocked)],
  ];
}

/** Of this user's own sessions. The project that was worked on last comes first. */
export function recap(db: Db, filter: MemoryFilter): ProjectRecap[] {
  const { sql, params } = whereOf(filter);
  const select = `${SELECT_MEMORIES} WHERE m.id IN (SELECT id FROM memories m WHERE role IN ('outcome', 'commit', 'todo') AND ${sql}
    UNION ALL SELECT id FROM memories m INDEXED BY memories_summaries WHERE kind = 'summary' AND ${sql}) AND m.provenance != 'teammate' ORDER BY m.time, m.id`;
  const all = db
    .query<MemoryRow, typeof params>(select)
    .all(...params, ...params)
    .map(toMemory);
  const projects = [...Map.groupBy(all.toReversed(), ({ projectId }) => projectId).values()].map((own) => ({
    project: own[0]?.project ?? "",
    sessions: new Set(own.flatMap(({ sessionId }) => sessionId ?? [])).size,
    hosts: [...new Set(own.flatMap(({ host }) => host ?? []))],
    sections: sortOut(db, own.toReversed()).map(([heading, memories]) => ({
      heading,
      memories,
      items: [] as ProjectRecap["sections"][number]["items"],
    })),
  }));
  // The sections take turns, and Done has three for each of the others'.
  const queue = projects.flatMap((project) =>
    project.sections.flatMap((part) =>
      part.memories.map((memory, at) => ({ project, part, memory, rank: part.heading === "Done" ? at / 3 : at + 0.1 })),
    ),
  );
  let room = WORDS_PER_DAY * new Set(all.map(({ time }) => dayOf(time))).size;
  for (const { project, part, memory } of queue.sort((a, b) => a.rank - b.rank)) {
    if (room < HEADING_WORDS.project) break;
    const text = clip(quote(word(memory)), ITEM_CHARS);
    const isFirst = project.sections.every(({ items }) => items.length === 0);
    const cost =
      text.split(" ").length +
      2 +
      (part.items.length > 0 ? 0 : HEADING_WORDS.section) +
      (isFirst ? HEADING_WORDS.project : 0);
    if (cost > room || part.items.some((item) => item.text === text)) continue;
    room -= cost;
    part.items.push({ id: memory.id, time: memory.time, text });
  }
  return projects.flatMap(({ sections: parts, ...project }) => {
    const sections = parts.flatMap(({ heading, memories, items }) =>
      items.length > 0
        ? { heading, items: items.sort((a, b) => a.time - b.time || a.id - b.id), more: memories.length - items.length }
        : [],
    );
    return sections.length > 0 ? { ...project, sections } : [];
  });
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

/** What was done across sessions and projects, as for a stand-up. It reads stored notes and asks no model. */

import type { Role } from "../core/facts.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { parseSummary } from "../core/summary.ts";
import { plural } from "../core/text.ts";
import { dayOf } from "../core/time.ts";
import type { Db } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { workOf } from "./work.ts";

/** Each heading with its roles and the most lines that it gets for a project. */
const SECTIONS: [heading: string, roles: Role[], most: number][] = [
  ["Done", ["outcome"], 12],
  ["Fixed", ["fix"], 4],
  ["Commits", ["commit"], 10],
  ["Decided", ["decision"], 5],
  ["Learned", ["finding", "note"], 4],
];
const NEXT_SESSIONS = 3;

export interface Section {
  heading: string;
  items: { id: number; time: number; text: string }[];
  /** How many lighter items were left out. */
  more: number;
}

export interface ProjectRecap {
  project: string;
  sessions: number;
  hosts: string[];
  sections: Section[];
}

/** The start of the last working day before today, so that Monday's recap covers Friday. */
export function lastWorkday(now: number = Date.now()): number {
  const today = new Date(now);
  const back = [2, 3][today.getDay()] ?? 1;
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - back).getTime();
}

function sectionOf(heading: string, memories: Memory[], most: number): Section {
  const best = new Set(memories.toSorted((a, b) => b.weight - a.weight || b.time - a.time).slice(0, most));
  const items = memories.filter((memory) => best.has(memory)).map(({ id, time, title }) => ({ id, time, text: title }));
  return { heading, items, more: memories.length - items.length };
}

function recapOf(memories: Memory[]): ProjectRecap {
  const summaries = memories.filter(({ kind }) => kind === "summary");
  const observations = memories.filter(({ kind }) => kind === "observation");
  const saying = (field: "completed" | "nextSteps", from: Memory[]): Memory[] =>
    from.map((summary) => ({ ...summary, title: parseSummary(summary.text)[field] })).filter(({ title }) => title);
  // A session that no outcome tells of is told by its summary.
  const told = new Set(observations.filter(({ role }) => role === "outcome").map(({ sessionId }) => sessionId));
  const untold = saying("completed", summaries).filter(({ sessionId }) => !told.has(sessionId));
  const all = [...observations, ...untold.map((summary): Memory => ({ ...summary, role: "outcome" }))];
  all.sort((a, b) => a.time - b.time);
  const sections = [
    ...SECTIONS.map(([heading, roles, most]) =>
      sectionOf(
        heading,
        all.filter(({ role }) => roles.includes(role ?? "finding")),
        most,
      ),
    ),
    sectionOf("Next", saying("nextSteps", summaries.slice(-NEXT_SESSIONS)), NEXT_SESSIONS),
  ];
  return {
    project: memories[0]?.project ?? "",
    sessions: new Set(memories.flatMap(({ sessionId }) => sessionId ?? [])).size,
    hosts: [...new Set(memories.flatMap(({ host }) => host ?? []))],
    sections: sections.filter(({ items }) => items.length > 0),
  };
}

/** The project that was worked on last comes first. */
export function recap(db: Db, filter: MemoryFilter): ProjectRecap[] {
  const projects = [...Map.groupBy(workOf(db, filter), ({ projectId }) => projectId).values()];
  return projects
    .sort((a, b) => (b.at(-1)?.time ?? 0) - (a.at(-1)?.time ?? 0))
    .map(recapOf)
    .filter(({ sections }) => sections.length > 0);
}

/** As Markdown. */
export function renderRecap({ project, sessions, hosts, sections }: ProjectRecap): string {
  const blocks = sections.map(({ heading, items, more }) =>
    [
      `${heading}:`,
      ...items.map(({ id, time, text }) => `- ${quote(text)} (#${id}, ${dayOf(time).slice(5)})`),
      ...(more > 0 ? [`- and ${more} more, which a shorter period or \`mem search\` shows`] : []),
    ].join("\n"),
  );
  const where = sessions > 0 ? `: ${plural(sessions, "session")} in ${hosts.join(", ")}` : "";
  return [`## ${quote(project)}${where}`, ...blocks].join("\n\n");
}

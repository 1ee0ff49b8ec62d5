/** Memories as a document for people to read. */

import { defuse, quote } from "../core/frame.ts";
import { dayOf, minuteOf } from "../core/time.ts";
import type { Db } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { snapshot } from "./archive.ts";
import { type Selection, selectedMemories } from "./export.ts";
import type { Replica } from "./replica.ts";

/** Stored text as Markdown that reads as it was written. A code span stays one, and no other mark takes effect. */
function literal(text: string): string {
  const marks = /[<\\`*~|]|\](?=[(:[])|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
  return defuse(text)
    .split(/(`[^`\n<]+`)/)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(marks, "\\$&")))
    .join("")
    .replace(/^([ \t]*)([#>+=-])/gm, "$1\\$2")
    .replace(/^([ \t]*\d+)([.)])/gm, "$1\\$2");
}

function section(memory: Replica): string {
  const about = [
    minuteOf(memory.time),
    memory.type,
    memory.host,
    memory.branch && `branch ${memory.branch}`,
    memory.author && `from ${memory.author}`,
    memory.pinned && "pinned",
    memory.supersededAt !== null && (memory.supersededBy ? `superseded by #${memory.supersededBy}` : memory.status),
    memory.status === "proposed" && "proposed",
  ];
  const bullets = [
    ...(memory.kind === "summary" ? memory.text.split("\n") : memory.facts),
    memory.files.length > 0 && `Files: ${memory.files.join(", ")}`,
    memory.concepts.length > 0 && `Concepts: ${memory.concepts.join(", ")}`,
  ];
  const prose = memory.kind === "summary" || memory.text === memory.title ? "" : memory.text;
  return [
    `### #${memory.id} ${literal(quote(memory.title || memory.type))}`,
    literal(quote(about.filter(Boolean).join(" · "))),
    memory.kind === "passage" ? defuse(prose).replace(/^/gm, "    ") : literal(prose),
    bullets.flatMap((bullet) => (bullet ? `- ${literal(quote(bullet))}` : [])).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** By project and day, oldest first. Passages come only when the filter asks for their kind or type. */
export function* markdown(db: Db, selection: Selection): Generator<string> {
  const { filter } = selection;
  using _moment = snapshot(db);
  const asked = filter.kinds?.length || filter.types?.length;
  const readable: MemoryFilter = asked ? filter : { ...filter, kinds: ["observation", "summary"] };
  let last: Replica | undefined;
  for (const memory of selectedMemories(db, { ...selection, filter: readable }, "time")) {
    const sameProject = memory.projectId === last?.projectId;
    if (!sameProject) yield `# ${literal(quote(memory.project))}\n`;
    if (!sameProject || dayOf(memory.time) !== dayOf(last?.time ?? 0)) yield `## ${dayOf(memory.time)}\n`;
    yield `${section(memory)}\n`;
    last = memory;
  }
}

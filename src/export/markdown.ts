/** Memories as a document for people to read. */
import { joinParts, quote, quoteLines } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { formatDay, formatMinute } from "../core/time.ts";
import type { Db } from "../store/database.ts";
import type { MemoryFilter } from "../store/filter.ts";
import { memoryByGid } from "../store/memories.ts";
import { findGids } from "./export.ts";

/** Stored text as Markdown that reads as it was written. A code span stays one, and no other mark takes effect. */
function escapeMarks(text: string): string {
  const marks = /[<\\`*~|]|\](?=[(:[])|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
  return quoteLines(text)
    .split(/(`[^`\n<]+`)/)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(marks, "\\$&")))
    .join("")
    .replace(/^([ \t]*)([#>+=-])/gm, "$1\\$2")
    .replace(/^([ \t]*\d+)([.)])/gm, "$1\\$2");
}

function formatMemory(memory: Memory): string {
  const about = [
    formatMinute(memory.time),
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
  const paragraphs = [
    `### #${memory.id} ${escapeMarks(quote(memory.title || memory.type))}`,
    escapeMarks(joinParts(about)),
    memory.kind === "passage" ? quoteLines(prose).replace(/^/gm, "    ") : escapeMarks(prose),
    bullets.flatMap((bullet) => (bullet ? `- ${escapeMarks(quote(bullet))}` : [])).join("\n"),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

/** The memories under a heading for each project and day. */
export function* formatDocument(db: Db, gids: Iterable<string>): Generator<string> {
  let last: Memory | undefined;
  for (const gid of gids) {
    const memory = memoryByGid(db, gid);
    if (!memory) continue;
    const sameProject = memory.projectId === last?.projectId;
    if (!sameProject) yield `# ${escapeMarks(quote(memory.project))}\n`;
    if (!sameProject || formatDay(memory.time) !== formatDay(last?.time ?? 0)) yield `## ${formatDay(memory.time)}\n`;
    yield `${formatMemory(memory)}\n`;
    last = memory;
  }
}

/** Oldest first. Passages come only when the filter asks for their kind or type. */
export function formatMarkdown(db: Db, filter: MemoryFilter): Generator<string> {
  const asked = filter.kinds?.length || filter.types?.length;
  return formatDocument(db, findGids(db, asked ? filter : { ...filter, kinds: ["observation", "summary"] }));
}

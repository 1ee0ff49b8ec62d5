/** A memory in full: what it says, whether it still holds, and the events that it rests on. */
import type { Event } from "../core/event.ts";
import { indent, joinParts, quote, quoteStart } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { headAndTail, plural } from "../core/text.ts";
import { formatDay, formatMinute } from "../core/time.ts";
import { type Judgement, judgeMemories, judgementToJson } from "../freshness/freshness.ts";
import { listCaveats } from "../recall/label.ts";
import type { Db } from "../store/database.ts";
import { listPredecessors, memoryById, type Revision, readEvidence, readHistory } from "../store/memories.ts";

const LINKS = 5;
const LINK_CHARS = 200;
/** With less than this, a record or an event says too little to be worth its heading. */
const MIN_RECORD_BYTES = 1500;
const MIN_EVENT_BYTES = 300;
/** Repeated lines become "as above" only past this length. A shorter repeat is easier to read as it is. */
const REPEAT_CHARS = 120;

export interface FullRecord extends Judgement {
  /** The latest events that support the memory, oldest first. Their text is as stored, so `quote` it to print it. */
  evidence: Event[];
  /** The memories that it superseded, newest first. */
  predecessors: Memory[];
  /** Its earlier wordings, oldest first. */
  revisions: Revision[];
  successor: Memory | null;
}

/** `readRecords(db, [requireMemory(db, "#12")], locate(process.cwd()))` */
export function readRecords(db: Db, memories: Memory[], here?: Place): FullRecord[] {
  return judgeMemories(db, memories, here).map((judged) => ({
    ...judged,
    evidence: readEvidence(db, judged.memory.id).map(({ key, ...event }) => event),
    predecessors: listPredecessors(db, judged.memory.id),
    revisions: readHistory(db, judged.memory.id),
    successor: memoryById(db, judged.memory.supersededBy) ?? null,
  }));
}

export function recordJson(record: FullRecord): object {
  return {
    ...judgementToJson(record),
    supersedes: record.predecessors.map(({ id }) => id),
    evidence: record.evidence.map((event) => ({ ...event, time: new Date(event.time).toISOString() })),
  };
}

/** A text's start and end, within `maxBytes` (200 or more). The cut is marked inline, to keep the indentation. */
function cutToBytes(text: string, maxBytes: number): string {
  let kept = text;
  for (let chars = text.length; Buffer.byteLength(kept) > maxBytes; ) {
    chars = Math.floor((chars * maxBytes) / Buffer.byteLength(kept));
    kept = headAndTail(text, chars).replace(/\n(\[… \d+ characters cut …\])\n/, " $1 ");
  }
  return kept;
}

/** Splits a budget evenly among parts of these sizes. What a small part does not need goes to the larger ones. */
function splitBudget(sizes: number[], budget: number): number[] {
  let left = budget;
  for (const [rank, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const even = Math.floor(left / (sizes.length - rank));
    if (size > even) return sizes.map((each) => Math.min(each, even));
    left -= size;
  }
  return sizes;
}

const renderLink = ({ id, time, title, text }: Memory): string =>
  `#${id} ${formatDay(time)} ${quoteStart(title || text, LINK_CHARS)}`;

function renderStatement({ memory, freshness, unmerged, predecessors, revisions, successor }: FullRecord): string {
  const { id, kind, type, title, text, time, project, host, session, branch } = memory;
  const caveats = [...listCaveats(memory, freshness, unmerged), ...(memory.pinned ? ["pinned"] : [])];
  const source = [session && `session ${session}`, branch && `branch ${branch}`, `source ${memory.provenance}`];
  const field = (label: string, value: string | null): string | null => value && `  ${label}: ${quote(value)}`;
  const older = predecessors.length - LINKS;
  const lines = [
    quote(`#${id} ${type}${caveats.length > 0 ? ` (${caveats.join("; ")})` : ""}${title ? `: ${title}` : ""}`),
    field("From", joinParts([kind, formatMinute(time), project, host, ...source], ", ")),
    freshness === "current" && "  Code: unchanged since",
    field("Reason", memory.reason),
    field("Files", memory.files.join(", ")),
    field("Concepts", memory.concepts.join(", ")),
    successor && `  Superseded by: ${renderLink(successor)}`,
    ...predecessors.slice(0, LINKS).map((old) => `  Supersedes: ${renderLink(old)}`),
    older > 0 && `  Supersedes: ${older} more`,
    ...revisions.slice(-LINKS).map((old) => `  Until ${formatDay(old.time)}: ${quoteStart(old.title, LINK_CHARS)}`),
    text !== title && indent(text),
    ...memory.facts.map((fact) => `    - ${quote(fact)}`),
  ];
  return lines.filter(Boolean).join("\n");
}

/** Replaces each run of lines that were printed already with a mark, and adds the others to `printed`. */
function withoutRepeats(text: string, printed: Set<string>): string {
  const lines = text.split("\n");
  const keys = lines.map((line) => line.replace(/^\+/, "").trim());
  const marked = lines.map((line, at) => `${!keys[at] || printed.has(keys[at]) ? "\0" : ""}${line}\n`);
  for (const key of keys) printed.add(key);
  const mark = (run: string): string => (run.length > REPEAT_CHARS ? "[… as above …]\n" : run.replaceAll("\0", ""));
  return marked.join("").replace(/(?:^\0.*\n)+/gm, mark);
}

function renderEvent({ kind, time, call, text }: Event, printed: Set<string>): string {
  const ending = call?.exitCode ? `exit ${call.exitCode}` : call?.failed && "failed";
  const about = [formatMinute(time), call?.tool ?? kind, call?.action !== "edit" && call?.files.join(" "), ending];
  const input = call?.action === "run" ? `$ ${call.input}` : call?.input;
  const body = indent(withoutRepeats([input, text].filter(Boolean).join("\n"), printed));
  return `\n  Evidence: ${joinParts(about, ", ")}${body && `\n${body}`}`;
}

/** The memory itself comes first. Its events share the bytes left, and the middle ones are dropped if need be. */
function renderRecord(record: FullRecord, maxBytes: number, printed: Set<string>): string {
  const statement = cutToBytes(renderStatement(record), maxBytes);
  for (const line of statement.split("\n")) printed.add(line.trim().replace(/^\+/, "").trim());
  const events = record.evidence.map((event) => renderEvent(event, printed));
  const omission = (count: number): string => `\n  [… ${plural(count, "event")} left out …]`;
  const room = maxBytes - Buffer.byteLength(statement) - Buffer.byteLength(omission(events.length));
  if (room < 0) return statement;
  const needed = (): number =>
    events.reduce((sum, event) => sum + Math.min(Buffer.byteLength(event), MIN_EVENT_BYTES), 0);
  while (needed() > room) events.splice(events.length >> 1, 1);
  const sizes = events.map((event) => Buffer.byteLength(event));
  const shares = splitBudget(sizes, room);
  const kept = events.map((event, index) => cutToBytes(event, shares[index] ?? 0));
  const lost = record.evidence.length - events.length;
  return statement + kept.join("") + (lost > 0 ? omission(lost) : "");
}

/** `budgetBytes` is at least 2,000, or `Infinity`. `more` makes the last line from the ids of what was cut. */
type Layout = { budgetBytes: number; more(ids: number[]): string };

/** The records in order, each with a fair share of the budget. */
export function renderRecords(records: FullRecord[], { budgetBytes, more }: Layout): string {
  const printed = new Set<string>();
  const whole = records.map((record) => renderRecord(record, Infinity, printed));
  if (Buffer.byteLength(whole.join("\n\n")) <= budgetBytes) return whole.join("\n\n");
  const ids = records.map(({ memory }) => memory.id);
  const room = budgetBytes - Buffer.byteLength(more(ids));
  const sizes = whole.map((text) => Buffer.byteLength(text) + 2);
  while (sizes.length > 1 && sizes.reduce((sum, size) => sum + Math.min(size, MIN_RECORD_BYTES), 0) > room) sizes.pop();
  const shares = splitBudget(sizes, room);
  printed.clear();
  const limits = shares.map((share, i) => (share === sizes[i] ? Infinity : share - 2));
  const texts = records.slice(0, sizes.length).map((record, i) => renderRecord(record, limits[i] ?? 0, printed));
  return [...texts, more(ids.filter((_, i) => texts[i] !== whole[i]))].join("\n\n");
}

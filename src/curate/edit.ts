/** Rewording a memory. Call `editMemory` inside `changeEach`, or another write transaction. */
import { MemError } from "../core/errors.ts";
import type { Memory } from "../core/memory.ts";
import { isStopWord } from "../core/terms.ts";
import { formatCount, oneLine } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { hasActs } from "../store/acts.ts";
import type { Db } from "../store/database.ts";
import { requireMemory } from "../store/memories.ts";
import { linkIntoSubject } from "../store/supersede.ts";
import { recordEdit } from "./acts.ts";

export const NOTE_CHARS = 20_000;
const SUBJECT_CHARS = 220;

/** Scrubs typed text. Text that is too long is refused and not cut, since the user is there to shorten it. */
export function cleanTypedText(text: string): string {
  if (text.length > NOTE_CHARS)
    throw new MemError(`the text has ${formatCount(text.length)} characters; the limit is ${formatCount(NOTE_CHARS)}`);
  return scrub(text).replace(/\r\n?/g, "\n").trim();
}

/** A note with one `NAME=value` has that name and its other words as its subject: `value:PORT staging`. */
export function noteSubject(text: string): string | undefined {
  const assignments = text.length <= SUBJECT_CHARS ? [...text.matchAll(/\b([A-Z][A-Z0-9_]+)=\S+/g)] : [];
  const [only] = assignments;
  if (!only || assignments.length > 1) return undefined;
  const rest = text.replace(only[0], " ").toLowerCase();
  const context = rest
    .match(/[\p{L}\p{N}]+/gu)
    ?.filter((word) => !isStopWord(word) && !/^(use[sd]?|set|new)$/.test(word));
  return [`value:${only[1]}`, ...(context ?? [])].join(" ");
}

type Wording = Partial<Pick<Memory, "type" | "title" | "text" | "facts">>;

export interface Edit extends Wording {
  /** The memory as the editor showed it. Parts that still equal it are left alone, so two editors' changes merge. */
  seen?: Wording;
}

/** Someone else changed the same part since the editor showed it. */
export class StaleEdit extends MemError {}

function findChanges(memory: Memory, { seen = memory, ...edit }: Edit): Wording {
  const changes = (["type", "title", "text", "facts"] as const).flatMap((part) => {
    const [now, shown, typed] = [memory[part], seen[part] ?? memory[part], edit[part]];
    if (typed === undefined || Bun.deepEquals(typed, shown) || Bun.deepEquals(typed, now)) return [];
    if (Bun.deepEquals(shown, now)) return [[part, typed]];
    throw new StaleEdit(`the ${part} of #${memory.id} was changed elsewhere while you edited it`);
  });
  return Object.fromEntries(changes) as Wording;
}

/** Changes the given parts, which no observer then rewrites. After an agent's edit the words are not the user's. */
export function editMemory(db: Db, { id, kind }: Memory, edit: Edit, by: "user" | "agent" = "user"): void {
  if (kind === "passage")
    throw new MemError(`#${id} is a verbatim passage. Correct it with \`mem remember --replaces ${id}\`, or forget it`);
  const memory = requireMemory(db, id);
  const usersOwn = memory.role === "rule" || (memory.observer === "manual" && memory.provenance === "user");
  if (by === "agent" && (usersOwn || hasActs(db, id)))
    throw new MemError(`#${id} is the user's own, so only they can edit it`);
  const changes = findChanges(memory, edit);
  // A short note is its own title, so a change to either is a change to both.
  const both = memory.title === memory.text ? (changes.title ?? changes.text) : undefined;
  const title = oneLine(cleanTypedText(changes.title ?? both ?? memory.title));
  const text = cleanTypedText(changes.text ?? both ?? memory.text);
  if (!title) throw new MemError("a memory needs a title");
  const ownSubject = memory.role === "note" && memory.subject === (noteSubject(memory.text) ?? null);
  const subject = ownSubject ? (noteSubject(text) ?? null) : memory.subject;
  recordEdit(db, memory, {
    ...memory,
    title,
    text,
    subject,
    facts: changes.facts ? cleanTypedText(changes.facts.join("\n")).split("\n").filter(Boolean) : memory.facts,
    type: oneLine(cleanTypedText(changes.type ?? "")) || memory.type,
    provenance: by === "agent" && memory.provenance === "user" ? by : memory.provenance,
  });
  if (subject !== memory.subject) linkIntoSubject(db, id);
}

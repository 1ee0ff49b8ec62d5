/** The user's own changes to a memory. */
import { MemError } from "../core/errors.ts";
import type { Memory } from "../core/memory.ts";
import { isStopWord } from "../core/terms.ts";
import { grouped, oneLine } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { type Db, write } from "../store/database.ts";
import { type MemoryContent, setContent } from "../store/save.ts";
import { takePlaceInSubject, yieldToNewer } from "../store/supersede.ts";

export const NOTE_CHARS = 20_000;
const SUBJECT_CHARS = 220;

/** Typed text, scrubbed. Too much is refused and not cut, since the user is there to shorten it. */
export function typedText(text: string): string {
  if (text.length > NOTE_CHARS)
    throw new MemError(`the text has ${grouped(text.length)} characters; the limit is ${grouped(NOTE_CHARS)}`);
  return scrub(text).replace(/\r\n?/g, "\n").trim();
}

/** A note that gives one `NAME=value` is the current value of that name, for whatever its other words say. */
export function noteSubject(text: string): string | undefined {
  const assignments = text.length <= SUBJECT_CHARS ? [...text.matchAll(/\b([A-Z][A-Z0-9_]+)=\S+/g)] : [];
  const [only] = assignments;
  if (!only || assignments.length > 1) return undefined;
  const words =
    text
      .replace(only[0], " ")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const context = words.filter((word) => !isStopWord(word) && !/^(use[sd]?|set|new)$/.test(word));
  return [`value:${only[1]}`, ...context].join(" ");
}

/** Pinning what was superseded says that it still holds, and unpinning lets a newer value take its place. */
export function setPinned(db: Db, id: number, pinned: boolean): void {
  db.query(
    `UPDATE memories SET pinned = ?1, superseded_at = iif(?1, NULL, superseded_at), superseded_by = iif(?1, NULL, superseded_by)
     WHERE id = ?2 AND pinned != ?1`,
  ).run(pinned, id);
  if (!pinned) yieldToNewer(db, id);
}

export type Edit = Partial<Pick<MemoryContent, "type" | "title" | "text" | "facts">>;

/** Changes the given fields. No observer rewrites the memory afterwards. What an agent rewrites is no longer the user's word. */
export function editMemory(db: Db, memory: Memory, edit: Edit, by: "user" | "agent" = "user"): void {
  if (memory.kind === "passage") {
    throw new MemError(
      `#${memory.id} is a verbatim passage. Correct it with \`mem remember --replaces ${memory.id}\`, or forget it`,
    );
  }
  // A short note is its own title, so a change to either is a change to both.
  const twin = memory.role === "note" && memory.title === memory.text;
  const changed = (field: "title" | "text"): string | undefined =>
    edit[field] === memory[field] ? undefined : edit[field];
  const title = oneLine(typedText(changed("title") ?? (twin ? changed("text") : undefined) ?? memory.title));
  const text = typedText(changed("text") ?? (twin ? changed("title") : undefined) ?? memory.text);
  if (!title) throw new MemError("a memory needs a title");
  const facts = edit.facts ? typedText(edit.facts.join("\n")).split("\n").filter(Boolean) : memory.facts;
  const ownSubject = memory.role === "note" && memory.subject === (noteSubject(memory.text) ?? null);
  const subject = ownSubject ? (noteSubject(text) ?? null) : memory.subject;
  write(db, () => {
    setContent(db, memory.id, {
      ...memory,
      title,
      text,
      facts,
      type: oneLine(typedText(edit.type ?? "")) || memory.type,
    });
    // With its fingerprint cleared, a repeat of the old wording is not merged into it.
    db.query("UPDATE memories SET edited_at = ?, fingerprint = 0, provenance = ?, subject = ? WHERE id = ?").run(
      Date.now(),
      by === "agent" && memory.provenance === "user" ? by : memory.provenance,
      subject,
      memory.id,
    );
    if (subject !== memory.subject) takePlaceInSubject(db, memory.id);
  });
}

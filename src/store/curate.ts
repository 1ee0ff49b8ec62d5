/** The user's own changes to a memory. */
import { MemError } from "../core/errors.ts";
import type { Memory } from "../core/memory.ts";
import { scrub } from "../core/scrub/scrub.ts";
import { grouped, oneLine } from "../core/text.ts";
import { type Db, write } from "./database.ts";
import { type MemoryContent, setContent } from "./save.ts";

export const NOTE_CHARS = 20_000;

/** Typed text, scrubbed. Too much is refused and not cut, since the user is there to shorten it. */
export function typedText(text: string): string {
  if (text.length > NOTE_CHARS)
    throw new MemError(`the text has ${grouped(text.length)} characters; the limit is ${grouped(NOTE_CHARS)}`);
  return scrub(text).replace(/\r\n?/g, "\n").trim();
}

/** Pinning what was superseded says that it still holds. */
export function setPinned(db: Db, id: number, pinned: boolean): void {
  db.query(
    `UPDATE memories SET pinned = ?1, superseded_at = iif(?1, NULL, superseded_at), superseded_by = iif(?1, NULL, superseded_by)
     WHERE id = ?2 AND pinned != ?1`,
  ).run(pinned, id);
}

export type Edit = Partial<Pick<MemoryContent, "type" | "title" | "text" | "facts">>;

/** Changes the given fields. No observer rewrites the memory afterwards. */
export function editMemory(db: Db, memory: Memory, edit: Edit): void {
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
  write(db, () => {
    setContent(db, memory.id, {
      ...memory,
      title,
      text,
      facts,
      type: oneLine(typedText(edit.type ?? "")) || memory.type,
    });
    // With its fingerprint cleared, a repeat of the old wording is not merged into it.
    db.query("UPDATE memories SET edited_at = ?, fingerprint = 0 WHERE id = ?").run(Date.now(), memory.id);
  });
}

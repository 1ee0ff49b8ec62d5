/** A memory's content, and the fingerprint by which two memories are known to say the same. */

import { type AnyFields, type Memory, readFields } from "../core/memory.ts";
import { extraTerms, splitWords } from "../core/terms.ts";
import { type Db, hasRow, run } from "./database.ts";

export interface Content extends Partial<Pick<Memory, "title" | "text" | "facts" | "concepts" | "files" | "fields">> {
  type: string;
}

/** The parts of a memory, stored or not, that are compared to find a repeat. */
export type ComparedParts = Content & Pick<Memory, "kind"> & Partial<Pick<Memory, "role" | "subject" | "sessionId">>;

/** A memory's fields. Release 0.1.0 stored commands and values without any, so theirs are parsed from the title. */
export function recoverFields({ role, fields = {}, title = "" }: ComparedParts): AnyFields {
  if ((role !== "command" && role !== "value") || Object.keys(fields).length > 0) return fields;
  const wordings = [
    /^[\w ]+ with `(?:cd (?<folder>\S+) && )?(?<command>.+)`$/,
    /(?:^| )(?:(?<name>\w+)=)?(?<value>\S+) \(printed by /,
    /^(?:`.+` printed|Opened \w+) (?<value>\S+?)(?:$|: )/,
  ];
  return wordings.map((wording) => wording.exec(title)?.groups).find(Boolean) ?? fields;
}

function listIdentifyingParts(memory: ComparedParts): unknown[] {
  const { kind, role = null, title = "", text, subject, files = [] } = memory;
  if (kind !== "observation") return [memory.sessionId, memory.type, title, text];
  if (role === "rule") return [role, splitWords(title.toLowerCase())];
  const fact = { role, fields: recoverFields(memory) };
  const [{ command, folder }, { name = "", value }] = [readFields(fact, "command"), readFields(fact, "value")];
  if (subject && command) return [role, command, folder];
  // The name counts when it is a variable's, such as PORT. Any other label may be worded in several ways.
  if (subject && value) return [role, value, /^[A-Z\d_]+$/.test(name) && name];
  return [role, title.toLowerCase(), subject ?? files, role === "note" && text];
}

/** Equal for passages with the same text in one session, and for observations of the same fact on any device. */
export function fingerprint(memory: ComparedParts): number {
  return Number(Bun.hash.xxHash3(listIdentifyingParts(memory).join("\0")) >> 12n);
}

export const WORDING = "type, title, text, facts, concepts, files, fields, terms";

export function wordingValues(content: Content): string[] {
  const { type, title = "", text = "", facts = [], concepts = [], files = [], fields = {} } = content;
  const lists = [...facts, ...files, ...(fields.searchWords ?? [])];
  const terms = [...lists, extraTerms([title, text, ...lists].join("\n"))].join("\n");
  return [type, title, text, ...[facts, concepts, files, fields].map((value) => JSON.stringify(value)), terms];
}

/** Replaces what a memory says. When nothing differs it writes nothing, so its index entries and vector stay. */
export function setContent(db: Db, id: number, content: Content): void {
  const values = wordingValues(content);
  // Checked first, because preparing the UPDATE compiles its triggers, which takes half a millisecond.
  const stored = "SELECT type, title, text, facts, concepts, files, fields FROM memories WHERE id = ?";
  if (hasRow(db, `SELECT 1 WHERE (${stored}) = (?, ?, ?, ?, ?, ?, ?)`, id, ...values.slice(0, -1))) return;
  run(db, `UPDATE memories SET (${WORDING}) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`, ...values, id);
}

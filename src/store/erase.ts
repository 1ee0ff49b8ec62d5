/** Erases a forgotten memory's own words from the events that it came from, and from their passages. */

import { type Memory, type Role, SUMMARY_FIELDS } from "../core/memory.ts";
import { type ComparedParts, recoverFields, setContent } from "./content.ts";
import { type Db, IN_LIST, run, selectColumn, selectValue, updateRow } from "./database.ts";
import { selectMemories } from "./memories.ts";
import { readEvents, rewriteEvent, type StoredEvent } from "./turns.ts";

export const ERASED = "[forgotten]";
/** A shorter phrase is not erased, since it is found everywhere by chance. */
const PHRASE_BYTES = 3;
/** A phrase is cut to this length, which exceeds any passage. A whole long note would make too large a pattern. */
const PHRASE_CHARS = 2000;
/** A passage is also looked for by each of its sentences of at least this length. */
const SENTENCE_CHARS = 12;
const MAX_SENTENCES = 100;
/** Joins a call's input to its output. It is white space, so that a passage that spans both still matches. */
const SEPARATOR = "\n\u2029\ufeff\n";

/** The fields that quote events. The others, such as the command that printed a value, only say where it was found. */
const QUOTING_FIELDS: Partial<Record<Role, string[]>> = {
  rule: ["quote"],
  decision: ["choice", "reason"],
  fix: ["error"],
  gotcha: ["error", "cause"],
  "dead-end": ["tried", "reason"],
  todo: ["task"],
  command: ["command"],
  value: ["value"],
  outcome: ["request", "result"],
  commit: ["message"],
};

/** A digit, or a Latin, Greek or Cyrillic letter. Unicode's own classes take a tenth of a second to compile. */
const LETTER = /[0-9a-z\u00c0-\u052f]/i;

/** Matches only whole words, so that forgetting "3000" leaves "13000". */
function matchPhrase(phrase: string): string {
  const words = phrase.split(/\s+/).map((word) => RegExp.escape(word));
  const start = LETTER.test(phrase.charAt(0)) ? `(?<!${LETTER.source})` : "";
  return start + words.join("\\s+") + (LETTER.test(phrase.slice(-1)) ? `(?!${LETTER.source})` : "");
}

function matchAnyPhrase(phrases: string[]): RegExp | undefined {
  const spellings = phrases
    .map((phrase) => phrase.trim().slice(0, PHRASE_CHARS))
    .flatMap((phrase) => [phrase, phrase.normalize("NFC"), phrase.normalize("NFD")])
    .filter((phrase) => Buffer.byteLength(phrase) >= PHRASE_BYTES)
    .sort((a, b) => b.length - a.length);
  return spellings.length > 0 ? new RegExp([...new Set(spellings)].map(matchPhrase).join("|"), "gi") : undefined;
}

/** A pattern that matches the memory's own words in any letter case and spacing. Undefined when it has none. */
export function matchOwnWords(memory: ComparedParts): RegExp | undefined {
  const { kind, role, title = "", text = "" } = memory;
  const quoted = Object.entries(recoverFields(memory)).filter(([name]) => role && QUOTING_FIELDS[role]?.includes(name));
  const sentences = text.split(/(?<=[.!?。])\s+|\n/, MAX_SENTENCES).filter(({ length }) => length >= SENTENCE_CHARS);
  const phrases = kind === "passage" ? [text, ...sentences] : [...quoted.map(([, value]) => `${value}`), title, text];
  return matchAnyPhrase(phrases.map((phrase) => phrase.replace(/…|(?<![./\s])[.!。]$/g, "")));
}

/** The observations and summaries that hold the words, in the sessions that a memory was made in. */
export function findQuotes(db: Db, words: RegExp, { sessionId }: ComparedParts, evidence: number[]): Memory[] {
  const sql = `SELECT DISTINCT session_id FROM events e JOIN turns t ON t.id = e.turn_id WHERE e.id ${IN_LIST}`;
  const sessions = [sessionId, ...selectColumn(db, sql, evidence)];
  return selectMemories(db, `m.session_id ${IN_LIST} AND +m.kind != 'passage'`, sessions).filter(
    ({ title, text, facts, fields }) => [title, text, ...facts, ...Object.values(fields)].join("\n").search(words) >= 0,
  );
}

/** Whether a summary or an outcome still quotes forgotten words. It keeps its text, but is shown only on request. */
export function quotesForgotten({ fields, editedAt, pinned }: Pick<Memory, "fields" | "editedAt" | "pinned">): boolean {
  return fields.quotesForgotten === true && !editedAt && !pinned;
}

function eraseFromEvent(db: Db, { id, text, call }: StoredEvent, words: RegExp): boolean {
  const whole = [call?.input ?? "", text, call?.purpose ?? ""].join(SEPARATOR);
  const erased = whole.replace(words, (found) => found.split(SEPARATOR).fill(ERASED).join(SEPARATOR));
  if (erased === whole) return false;
  const [input = "", output = "", purpose] = erased.split(SEPARATOR);
  rewriteEvent(db, id, { text: output, call: call && { ...call, input, purpose: purpose || undefined } });
  return true;
}

/** A turn's summary copies some of the turn's text for the session's summary, so the words are erased there too. */
function eraseFromTurn(db: Db, turnId: number, erase: (text: string) => string): void {
  const stored = selectValue<string>(db, "SELECT summary FROM turns WHERE id = ?", turnId) ?? "null";
  const summary = JSON.parse(stored, (name, part) =>
    SUMMARY_FIELDS.some((each) => each === name) ? erase(part) : part,
  );
  updateRow(db, "turns", turnId, { erased: true, summary });
}

/**
 * Erases an observation's words from the whole turns of its evidence, since a reply often repeats them, and a passage's
 * words from its own events only. Returns how many events changed.
 */
export function eraseOwnWords(db: Db, memory: ComparedParts, evidence: number[]): number {
  const words = memory.kind !== "summary" && (memory.sessionId || evidence.length > 0) && matchOwnWords(memory);
  if (!words) return 0;
  const mark = `UPDATE memories SET fields = json_set(fields, '$.quotesForgotten', json('true'))
    WHERE id = ? AND edited_at IS NULL AND (kind = 'summary' OR role = 'outcome')`;
  for (const { id } of findQuotes(db, words, memory, evidence)) run(db, mark, id);
  const exact = (memory.kind === "passage" && matchAnyPhrase([memory.text ?? ""])) || words;
  const erase = (text: string): string => text.replace(words, ERASED);
  let changed = 0;
  for (const turnId of selectColumn(db, `SELECT DISTINCT turn_id FROM events WHERE id ${IN_LIST}`, evidence)) {
    const events = readEvents(db, turnId).filter(({ id }) => memory.kind !== "passage" || evidence.includes(id));
    changed += events.filter((event) => eraseFromEvent(db, event, exact)).length;
    eraseFromTurn(db, turnId, erase);
    if (memory.kind === "passage") continue;
    const slices = `m.id IN (SELECT memory_id FROM evidence v JOIN events e ON e.id = v.event_id WHERE e.turn_id = ?)`;
    for (const passage of selectMemories(db, `${slices} AND +m.kind = 'passage'`, turnId))
      setContent(db, passage.id, { ...passage, title: erase(passage.title), text: erase(passage.text) });
  }
  return changed;
}

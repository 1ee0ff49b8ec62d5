/** What a briefing's sections share: its reader, the form of its lines, and which of those fit. */
import { quote, quoteStart } from "../../core/frame.ts";
import type { Memory } from "../../core/memory.ts";
import { type Param, selectColumn } from "../../store/database.ts";
import { memoriesById } from "../../store/memories.ts";
import type { Audience, Purpose } from "../inject/audience.ts";

export const CHARS = { line: 440, full: 700, note: 1200 };
/** When room is short, lines of higher worth are kept first. A fact's own worth is at most 1. */
export const WORTH = { pin: 6, rule: 4, note: 3, stop: 2 };

export interface Reader extends Audience {
  purpose: Purpose;
  /** If set, only the memories of this host are told. "" means all hosts. */
  onlyHost: string;
  /** False for what a resumed session already knows. */
  isNews(memory: Memory): boolean;
}

/** An SQL condition: the memory is from the host in parameter 2 (`onlyHost`), or from no session. */
export const FROM_HOST = "(?2 = '' OR session_id IS NULL OR (SELECT host FROM sessions WHERE id = session_id) = ?2)";

/** The briefing's sections in their order, with their headings. */
export const SECTIONS = {
  rules: "The user's rules and notes",
  stopped: "Where work stopped",
  open: "Still open",
  traps: "Traps",
  commands: "Commands that work here",
  values: "Recent values",
  decisions: "Decisions in force",
  notes: "Notes",
};

export type Section = keyof typeof SECTIONS;

/** A line that is shown whole or not at all. */
export interface Line {
  id: number;
  section: Section;
  /** Quoted, and without the id. */
  text: string;
  worth: number;
  /** Replaces its section's usual heading. */
  heading?: string;
}

/** The memories whose ids `sql` selects, newest first. In `sql`, `?1` is the project's id. */
export function loadNewestFirst({ db, project }: Reader, sql: string, ...params: Param[]): Memory[] {
  const ids = [...new Set(selectColumn(db, sql, project.id, ...params))];
  return ids.length > 0 ? memoriesById(db, ids).sort((a, b) => b.time - a.time || a.id - b.id) : [];
}

export const quoteLine = (text: string, chars: number = CHARS.line): string => quoteStart(text, chars);

/** A fact's title, or a passage's text. A note or a summary gives its text, after its title if that says more. */
export function quoteMemory({ role, kind, title, text }: Memory): string {
  if (kind === "observation" && (role !== "note" || !text)) return quoteLine(title);
  const isTitled = kind !== "passage" && !quote(text).includes(quote(title).replace(/…$/, ""));
  return quoteLine(isTitled ? `${title}: ${text}` : text, CHARS.note);
}

function render({ id, section, text, heading = SECTIONS[section] }: Line, isFirst: boolean): string {
  return `${isFirst ? `\n## ${heading}\n` : ""}- #${id} ${text}`;
}

/** The lines of most worth that fit, in the order given, and their `texts`. `jsonBytes` limits their size as JSON. */
export function fit(lines: Line[], textBytes: number, jsonBytes = Infinity): { kept: Line[]; texts: string[] } {
  const [chosen, opened] = [new Set<Line>(), new Set<Section>()];
  for (const line of lines.toSorted((a, b) => b.worth - a.worth)) {
    const text = render(line, !opened.has(line.section));
    const [asText, asJson] = [Buffer.byteLength(text) + 1, Buffer.byteLength(JSON.stringify(text))];
    if (asText > textBytes || asJson > jsonBytes) continue;
    [textBytes, jsonBytes] = [textBytes - asText, jsonBytes - asJson];
    chosen.add(line);
    opened.add(line.section);
  }
  const kept = lines.filter((line) => chosen.has(line));
  return { kept, texts: kept.map((line) => render(line, opened.delete(line.section))) };
}

/** What the user typed, without the code, logs and documents that they pasted into the same message. */
import { type Event, readAnswers } from "../../core/event.ts";
import { splitMessage } from "../../core/speakers.ts";
import { oneLine } from "../../core/text.ts";
import { type Db, selectRows } from "../../store/database.ts";
import { type EventRow, type StoredEvent, toEvent } from "../../store/turns.ts";

const RECENT_TURNS = 400;
/** Past this much prose a message is a document, of which only the first paragraph is taken as typed. */
const TYPED_CHARS = 2500;
const LINE_CHARS = 1200;
const FENCE = /^ {0,3}(```|~~~)[^\n]*\n([\s\S]*?)(?:\n {0,3}\1|$(?![\s\S]))/gm;
const BULLET = /^\s*(?:[-*•]|\d{1,2}[.)])\s+/;
const HEADING = /^#{1,6} |^---/;
const SLASH_COMMAND = /^\/[\w:-]+(?: |$)/;
const SHELL_PROMPT =
  /^(?:[$%❯➜] |\S{1,40}@\S{1,40}[: ].{0,60}[$%#] |PS \S+> |.{0,40} git:\(|diff --git |Traceback |Usage:)/;
const MACHINE_LINE =
  /^(?: {4}|\t|\s*(?:[>|<{}[]|\/[/*]|\d\d:\d\d|\d{4}-\d\d|(?:\w*error|warn\w*|fatal|hint):))|[;{}]$/i;
const ANNOUNCES_RULES = /\b(?:rules?|conventions?|preferences?|remember|from now on|going forward)\b.{0,40}:$/i;
const ANNOUNCES_PASTE =
  /\b(?:says?|said|wrote|sent|got|this|these|following|below|here|output|review|feedback|comments?|mail|message|(?:start|begin)s with)\b[^.!?]{0,60}:$/i;
/** "Translate this: Never give up." */
const QUOTES_INLINE = /\b(?:translate|proofread|rephrase|rewrite|explain|says?|said|wrote|\w+ to)(?: \w+){0,3}: .*/i;
const SENTENCE_END = /(?<=[.!?]["')]?)(?<!\b(?:e\.g|i\.e|vs|etc)\.)\s+|(?<=[。！？])|(?<=, )(?=and (?:always|never) )/;

export interface Prompt extends Pick<StoredEvent, "id" | "key" | "text" | "time"> {
  sessionId: number;
  /** The host's id for the session. */
  session: string;
}

export interface Sentence {
  text: string;
  /** It is an item of a list that the user announced as rules. */
  listed: boolean;
}

/** The text of a prompt, or the answers that the user typed. A picked option is left out, as the agent worded it. */
export function readTyped(event: Event): string {
  if (event.agent) return "";
  if (event.kind === "prompt") return splitMessage(event.text).typed;
  const answers = readAnswers(event).flatMap(({ answer, typed }) => (typed ? answer : []));
  return answers.join("\n");
}

/** What was typed in a project's latest turns up to a time, oldest first. Sessions that nobody attends do not count. */
export function listPrompts(db: Db, projectId: number, until = Date.now()): Prompt[] {
  const sql = `SELECT e.*, s.id AS sessionId, s.ref AS session FROM (
      SELECT id, session_id FROM turns WHERE project_id = ?1 AND started_at <= ?2 AND NOT rolled_back
      ORDER BY started_at DESC LIMIT ${RECENT_TURNS}
    ) t CROSS JOIN sessions s ON s.id = t.session_id CROSS JOIN events stored ON stored.turn_id = t.id
    CROSS JOIN whole_events e ON e.id = stored.id
    WHERE s.attended AND stored.time <= ?2 AND (stored.kind = 'prompt' OR stored.call ->> 'action' = 'ask')
    ORDER BY stored.time, stored.id`;
  const rows = selectRows<EventRow & Prompt>(db, sql, projectId, until);
  return rows.map((row) => ({ ...row, text: readTyped(toEvent(row)) }));
}

/** A one-line block after a colon is kept as inline code, since it is the command that the sentence is about. */
function withoutCodeBlocks(text: string): string {
  return text
    .replace(FENCE, (_, _fence, code: string) => (/^.{1,120}$/.test(code.trim()) ? `\0${code.trim()}\0` : "\n"))
    .replace(/:\s*\0(.*?)\0/g, ": `$1`")
    .replace(/\0.*?\0/g, "");
}

/** Sentences inside quotation marks are someone else's, and stay a part of the sentence that quotes them. */
function splitOutsideQuotes(line: string): string[] {
  const joined = line.replace(/(?<!\w)"[^"]*"|“[^”]*”/g, (quotation) => quotation.replaceAll(" ", "\0"));
  return joined.split(SENTENCE_END).map((sentence) => sentence.replaceAll("\0", " "));
}

export function readSentences(prompt: string): Sentence[] {
  const whole = withoutCodeBlocks(prompt.replace(/\r\n?/g, "\n")).trim();
  const typed = whole.length > TYPED_CHARS ? (whole.split("\n\n", 1)[0] ?? "").slice(0, TYPED_CHARS) : whole;
  const sentences: Sentence[] = [];
  let [inTerminal, inRules] = [false, false];
  for (const line of typed.split("\n").map((each) => each.replace(/\\$/, "").trimEnd())) {
    inTerminal = line !== "" && (inTerminal || SHELL_PROMPT.test(line));
    if (!line || inTerminal || line.length > LINE_CHARS || MACHINE_LINE.test(line)) continue;
    const announcesRules = ANNOUNCES_RULES.test(line);
    if (HEADING.test(line) && !announcesRules) break;
    const listed: boolean = inRules && BULLET.test(line);
    inRules = announcesRules || listed;
    const own = oneLine(line.replace(SLASH_COMMAND, "").replace(BULLET, "").replace(QUOTES_INLINE, ""));
    for (const text of listed ? [own] : splitOutsideQuotes(own)) if (text) sentences.push({ text, listed });
    if (!announcesRules && ANNOUNCES_PASTE.test(line)) break;
  }
  return sentences;
}

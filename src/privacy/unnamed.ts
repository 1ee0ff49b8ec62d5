/** Secrets that have no name beside them, and are known by what happened: asked for, typed into a field, or replacing one. */
import { type Draft, readAnswers } from "../core/event.ts";
import type { Marks } from "./marks.ts";
import { learnUnnamed, redactRepeats } from "./repeats.ts";
import { REDACTED } from "./scrub/spans.ts";

/** The secret itself is asked for, not its name or how it is hashed. */
const ASKS_SECRET =
  /\b(?:give|send|provide|paste|share|enter|tell|need|what(?:['’]s| is)) (?:(?!name\b|which\b|how\b|to\b)[\w`-]+ ){0,4}(?:pass(?:word|phrase|code)|(?:api|secret|access|licen[cs]e) key|token|secret)(?=[.?:,]|$| (?:for|of|to|so|and|here|please)\b)/i;
/** A request stands at the end of a reply, and an answer to it is short. */
const REQUEST_CHARS = 300;

/** The lines that an edit put where there was nothing but a known secret or private word. */
function findReplacements(diff: string, marks: Marks): string {
  const lines = (marks.words || marks.secrets) && diff.length <= 4 * REQUEST_CHARS ? diff.split("\n") : [];
  const isSecret = (line = ""): boolean =>
    line[0] === "-" && redactRepeats(marks, line).replace(/["'`]/g, "") === `-${REDACTED}`;
  return lines.flatMap((line, at) => (line[0] === "+" && isSecret(lines[at - 1]) ? line.slice(1) : [])).join("\n");
}

function findOffered({ kind, text, call }: Draft, marks: Marks): string {
  if (kind === "prompt") return marks.asked && text.length <= REQUEST_CHARS ? text : "";
  if (call?.action === "edit") return findReplacements(call.input, marks);
  if (call?.action === "ask")
    return readAnswers({ call, text })
      .flatMap(({ question, answer }) => (ASKS_SECRET.test(question) ? answer : []))
      .join("\n");
  const isField = call?.action === "other" && call.input.length <= 4 * REQUEST_CHARS && /password/i.test(call.input);
  return isField ? (call.input.match(/(?<="(?:text|value)":")[^"]*/g)?.join("\n") ?? "") : "";
}

export function noteUnnamed(draft: Draft, marks: Marks): void {
  const offered = findOffered(draft, marks);
  if (offered) learnUnnamed(marks, offered);
  if (draft.kind !== "prompt" && draft.kind !== "reply") return;
  const ending = draft.kind === "reply" ? draft.text.slice(-REQUEST_CHARS) : "";
  marks.asked = (ending && ASKS_SECRET.test(ending)) || undefined;
}

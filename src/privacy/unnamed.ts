/** Secrets that have no name beside them, and are known by the occasion: asked for, typed into a field, or replacing one. */
import type { Draft } from "../core/event.ts";
import { learnOffered, redactRepeats } from "./repeats.ts";
import { REDACTED } from "./scrub/spans.ts";
import type { Secrecy } from "./secrecy.ts";

/** The secret itself is asked for, not its name or how it is hashed. */
const ASKS_SECRET =
  /\b(?:give|send|provide|paste|share|enter|tell|need|what(?:['’]s| is)) (?:(?!name\b|which\b|how\b|to\b)[\w`-]+ ){0,4}(?:pass(?:word|phrase|code)|(?:api|secret|access|licen[cs]e) key|token|secret)(?=[.?:,]|$| (?:for|of|to|so|and|here|please)\b)/i;
/** A request stands at the end of a reply, and an answer to it is short. */
const OCCASION_CHARS = 300;

/** The lines that an edit put where there was nothing but a known secret or private word. */
function replacements(diff: string, secrecy: Secrecy): string {
  const lines = secrecy.words && diff.length <= 4 * OCCASION_CHARS ? diff.split("\n") : [];
  const isSecret = (line = ""): boolean =>
    line[0] === "-" && redactRepeats(secrecy, line).replace(/["'`]/g, "") === `-${REDACTED}`;
  return lines.filter((line, at) => line[0] === "+" && isSecret(lines[at - 1])).join("\n");
}

function offeredIn({ kind, text, call }: Draft, secrecy: Secrecy): string {
  if (kind === "prompt") return secrecy.asked && text.length <= OCCASION_CHARS ? text : "";
  if (call?.action === "edit") return replacements(call.input, secrecy);
  if (call?.action === "ask")
    return text.replace(/^(.*) => (.*)$|^.*$/gm, (_, question = "", answer) =>
      ASKS_SECRET.test(question) ? answer : "",
    );
  const isField = call?.action === "other" && call.input.length <= 4 * OCCASION_CHARS && /password/i.test(call.input);
  return isField ? (call.input.match(/(?<="(?:text|value)":")[^"]*/g)?.join("\n") ?? "") : "";
}

export function noteUnnamed(draft: Draft, secrecy: Secrecy): void {
  const offered = offeredIn(draft, secrecy);
  if (offered) learnOffered(secrecy, offered);
  if (draft.kind !== "prompt" && draft.kind !== "reply") return;
  const ending = draft.kind === "reply" ? draft.text.slice(-OCCASION_CHARS) : "";
  secrecy.asked = (ending && ASKS_SECRET.test(ending)) || undefined;
}

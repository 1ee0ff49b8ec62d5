/** Tells what the user wrote from what they pasted: logs, code, terminal sessions and other people's documents. */

import type { Event } from "../../core/event.ts";
import { type Sentence, sentencesOf } from "./prose.ts";

export interface Speech {
  /** The user's own sentences. */
  own: Sentence[];
  /** The prose of a document that came with the prompt, such as a plan, an issue or a review. */
  pasted: Sentence[];
}

const SHELL_PROMPT =
  /^(?:[$%❯➜»] |(?:git|gh|p?npm|npx|yarn|cargo|docker|curl|go run|go test) .{0,200} --?\w|\S{1,40}@\S{1,40}[: ].{0,60}[$%#] |PS \S{1,200}> |diff --git |@@ |Traceback |(?:Usage|Available Commands|Flags|Options):)/;
const MACHINE_LINE =
  /^(?:\s{4}|\t|\s*(?:\+?\/\/|\/\*|\* @|#!|[{}[<]|at \S+ \(|\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d|\d+[:|→\t]|(?:\w*error|warn(?:ing)?|fatal|panic|hint|remote|info|debug|usage)\b ?[:[]|npm (?:err|warn)|exit (?:status|code) \d|E {3}|\S+:\d+[:)]|(?:ERROR|WARN|INFO|DEBUG|FAIL|FAILED|PASS)\b))|[;{}] ?$/i;
const INTRODUCES_PASTE =
  /\b(?:says?|said|wrote|reads|sent|got|this|these|following|below|here(?:['’]?s| is| are)|look at|logs?|output|error|message|comments?|review|feedback|issue|ticket|email|readme|docs?|file|text|prompt|translate|summari[sz]e)\b[^.!?]{0,60}:$/i;
/** "Translate this: Never give up." */
const QUOTES_INLINE =
  /^(?![^:]*\b(?:always|never|remember|from now on|rule)\b)[^:`]{0,60}\b(?:translate|proofread|rephrase|reword|rewrite|paraphrase|summari[sz]e|spell-?check|explain|grammar|says?|said|wrote|reads|sentence|quote|slogan|tagline|caption|headline|(?:text|message|label|title|comment) to)\b[^:.`]{0,40}: [^"“`]/i;
const INTRODUCES_RULES = /\b(?:rules?|conventions?|preferences?|remember|from now on|going forward|in mind)\b/i;
/** A prompt with more prose than this was not typed as it stands. */
const MAX_TYPED_CHARS = 1500;

/** The prompt with the lines that a machine wrote blanked. A terminal's output runs to the next blank line. */
function withoutOutput(prompt: string): string {
  let terminal = false;
  const lines = prompt.split("\n").map((raw) => {
    const line = raw.slice(0, 2000).trimEnd().replace(/\\$/, "");
    if (/^\s*(?:```|~~~)/.test(line)) return line;
    terminal = line !== "" && (terminal || SHELL_PROMPT.test(line.trimStart()));
    return terminal || MACHINE_LINE.test(line) ? "" : line.replace(/\[(?:Image|Pasted text) #\d[^[\]]{0,30}\]/g, "");
  });
  return lines.join("\n");
}

function isWords({ text }: Sentence): boolean {
  const prose = text.replace(/`[^`]{1,300}`|(?<!\S)(?:https?:\/\/|@)\S+/g, "x");
  const symbols = prose.match(/[=<>{}[\]|\\/_$:]|\d+| --?\w/g)?.length ?? 0;
  return symbols <= 2 + prose.length * 0.1;
}

export function speechOf(prompt: Event): Speech {
  const text = withoutOutput(prompt.text);
  const sentences = sentencesOf(text, prompt.id).filter(isWords);
  const lines = text.split("\n");
  const starts = [
    lines.findIndex(
      (line, index) => /^#{1,6} |^---/.test(line) && (index > 0 || lines.length > 1) && !INTRODUCES_RULES.test(line),
    ),
    afterIntroduction(sentences, lines),
    sentences.reduce((chars, each) => chars + each.text.length, 0) > MAX_TYPED_CHARS
      ? (sentences[0]?.line ?? 0) + 1
      : -1,
  ];
  const start = Math.min(...starts.filter((line) => line >= 0));
  const quoting = sentences.findIndex((each) => QUOTES_INLINE.test(each.text));
  const own = sentences.filter(({ line }, index) => line < start && (quoting < 0 || index <= quoting));
  const pasted = sentences.slice(own.length);
  const last = own[quoting];
  // The rest of that sentence is a quotation too, and patterns for the user's own words pass over quotations.
  if (last)
    own[quoting] = { ...last, text: last.text.replace(/: (.*)/, (_, rest) => `: "${rest.replaceAll('"', "")}"`) };
  return { own, pasted };
}

/** The line on which announced prose starts. What is announced may be a fenced block or a log, which end visibly. */
function afterIntroduction(sentences: Sentence[], lines: string[]): number {
  const index = sentences.findIndex(({ text }) => INTRODUCES_PASTE.test(text) && !INTRODUCES_RULES.test(text));
  const [intro, next] = [sentences[index], sentences[index + 1]];
  if (!intro || !next) return -1;
  return lines.slice(intro.line + 1, next.line).some((line) => line.includes("```")) ? -1 : next.line;
}

/** The part of a memory to show: one unbroken run of whole sentences or lines. */
import { type Memory, OUTPUT_TYPES } from "../../core/memory.ts";
import { oneLine, splitIntoPieces } from "../../core/text.ts";
import { type Features, score } from "./features.ts";
import { findMatches, type Targets, weighMatches } from "./matches.ts";
import { SENTENCE_WEIGHTS } from "./weights.ts";

/** An excerpt comes from this many first characters of a memory. */
const BODY_CHARS = 30_000;
/** A longer sentence or line may be cut. */
const SENTENCE_CHARS = 300;
/** A shorter sentence, such as a closing brace, never counts as a repeat of an earlier hit. */
const DISTINCT_CHARS = 25;
const LINES = /\S[^\n]*\s*/g;
/** A sentence does not end at the dot of a list's "1.", nor at a line break in mid-sentence. */
const SENTENCES = /(?:\d+\. )?\S(?:[^\n.!?。]|[.!?](?! )|\n(?= {0,4}[a-z]))*[.!?。]?\s*/g;
/** A Markdown link to a local file. Only its label is kept, since the long path repeats the file's name. */
const FILE_LINK = /\[([^[\]\n]{1,200})\]\(\/[^()\s]{1,400}\)/g;
/** The lines of tables and boxes. */
const TABLE_BORDER = /\|[-:| ]*-{3}[-:| ]*\||[─-╿][─-╿ ]{3,}/g;
/** Prefixes that are ignored when a sentence is compared with the title: an observer's labels and a leading `cd`. */
const LEAD_IN = /^(?:(?:Request|Command|Asked): |\*\*\* |cd \S+ *(?:&&|;) *)/;
export const ERROR_LINE = /\b(?:error|fatal|panic|exception|failed|denied)\b|Error\b|\bFAIL/i;

/** A title without the mark that it was cut short. */
export const dropEllipsis = (title: string): string => title.replace(/…$/, "");

/** The title to show with an excerpt: none when it is only the start of a note's text, cut short. */
export function chooseHeading({ kind, title, text }: Memory): string {
  if (kind !== "observation" || !title.endsWith("…")) return title;
  return oneLine(text.slice(0, 1000)).startsWith(dropEllipsis(title)) ? "" : title;
}

/** Sentences, or the lines of tool output. Each keeps the white space after it. */
export function splitSentences({ facts, text, kind, type }: Memory): string[] {
  const body = [...facts, text].join("\n").slice(0, BODY_CHARS).replace(TABLE_BORDER, " ");
  const printed = kind === "passage" && OUTPUT_TYPES.includes(type);
  return ((printed ? body.match(LINES) : body.replace(FILE_LINK, "$1").match(SENTENCES)) ?? []).flatMap((sentence) =>
    sentence.length > SENTENCE_CHARS ? splitIntoPieces(sentence, SENTENCE_CHARS).map((slice) => `${slice} `) : sentence,
  );
}

/** Each sentence's features. `share` is the weight of the query's terms in it, relative to the best sentence. */
export function describeSentences(sentences: string[], targets: Targets): Features[] {
  const words = sentences.map((sentence) => weighMatches(findMatches(sentence, targets)));
  const best = Math.max(...words) || 1;
  return sentences.map((sentence, index) => ({
    share: (words[index] as number) / best,
    wordsBefore: (words[index - 1] ?? 0) / best,
    wordsAfter: (words[index + 1] ?? 0) / best,
    length: Math.log(sentence.trimEnd().length),
    leadsIn: Number(/^#+ |[:：]\**\s*$/.test(sentence)),
  }));
}

/** `failed` is for the output of a command that failed, whose excerpt should hold the error. */
type ExcerptOptions = { maxChars: number; failed?: boolean; isKnown?(sentence: string): boolean };

/**
 * The run of about `maxChars`, or the one longer sentence, that is likeliest to hold the answer. It has no sentence
 * that is in the title or for which `isKnown` is true.
 */
export function cutExcerpt(memory: Memory, targets: Targets, { maxChars, failed, isKnown }: ExcerptOptions): string {
  const sentences = splitSentences(memory);
  const title = chooseHeading(memory);
  // A sentence that the reader already has gets an infinite length, so that no run includes it.
  const lengths = sentences.map((sentence, index) => {
    const inTitle = title !== "" && title.includes(oneLine(sentence).replace(LEAD_IN, ""));
    const known = sentence.length > DISTINCT_CHARS ? inTitle || isKnown?.(sentence) : inTitle && index === 0;
    return known ? Infinity : sentence.trimEnd().length + 1;
  });
  if (Math.sumPrecise(lengths) <= maxChars) return sentences.join("").trim();
  const chances =
    targets.size > 0
      ? describeSentences(sentences, targets).map((features) => Math.exp(score(features, SENTENCE_WEIGHTS)))
      : sentences.map((_, index) => 0.5 ** index);
  const error = sentences.findIndex((line, index) => failed && lengths[index] !== Infinity && ERROR_LINE.test(line));
  if (error >= 0) chances[error] = Math.sumPrecise(chances);
  let best = { from: 0, to: 0, chance: -1 };
  for (let from = 0; from < sentences.length; from++) {
    if (lengths[from] === Infinity) continue;
    let [to, length, chance] = [from, 0, 0];
    for (; to < sentences.length && (to === from || length + (lengths[to] as number) <= maxChars); to++) {
      length += lengths[to] as number;
      chance += chances[to] as number;
    }
    if (chance > best.chance) best = { from, to, chance };
  }
  // A last line that only introduces the next would dangle.
  if (best.to - best.from > 1 && best.to - 1 !== error && sentences[best.to - 1]?.trimEnd().endsWith(":")) best.to -= 1;
  return sentences.slice(best.from, best.to).join("").trim();
}

/** What kind of sentence this is, and how it is made to stand on its own. */

import { clip } from "../../core/text.ts";
import type { Sentence } from "./prose.ts";
import { hasSubstance } from "./words.ts";

export const TITLE_CHARS = 220;

const INTERJECTION =
  /^(?:(?:ok(?:ay)?|al+right|hey(?: \w+)?|hi|oh|ah|aha|hm+|well|so|yes|yeah|yep|no|nope|right|sure|btw|fyi|also|actually|wait|anyway|now|thanks|perfect|great|excellent|good|nice|cool|correct|exactly|done|confirmed|got it|found it|i see|fixed|understood|noted|(?:good|great) \w+|you['’]re (?:\w+ )?right|short answer|in short|tl;dr|summary)(?:[,.!:]+ | [—–-] )|(?:ok(?:ay)?|al+right|so|and|but|also|btw|oh|please) )+/i;
const NARRATION =
  /(?:^|[,;:—] |\b(?:so|now|then|and) )(?:let me|let['’]s|i['’]ll|i will|i['’]m (?:now |also |just )?\w+ing|i am \w+ing|i (?:\w+ )?(?:need|want|should|have) to|i should)\b|^(?:now|next|first)\b(?! .{1,60} (?:has|is|are|uses|supports) ).*:$|^(?:checking|looking|running|reading|waiting)\b/i;
const OFFER =
  /^(?:if you|want me|would you|do you|should i|shall i|let me know|feel free|tell me|say the word|happy to|ready (?:to|for|when)|i can |you can |try |please )|\b(?:let me know|if you(?: want|['’]d like))\b/i;
const HEDGE =
  /\b(?:maybe|might|may (?:be|need)|perhaps|possibly|probably|likely|could be|seems?|appears?|suspect|guess|i think|i wonder|not sure|hypothesis|if|whether|either|would)\b/i;
const DANGLING =
  /^(?:(?:it|they|both|these|those|there|here|same|neither|otherwise|then|which|because|instead)\b|(?:this|that)(?:['’]s| (?:is|was|one|way|also|now|should|will|would|can|means|\w+s)\b))/i;
const CONCRETE = /`|\w[./_]\w|[a-z][A-Z]|\d\d|\b[A-Z]{3}| --?[a-z]/;

export function isQuestion(text: string): boolean {
  return /[?？]["”)]?$/.test(text.slice(-2));
}

/** The agent saying what it is about to do, offering to do more, or asking. None of it is a fact about the project. */
export function isChatter(text: string): boolean {
  return isQuestion(text) || NARRATION.test(text) || OFFER.test(text);
}

export function isHedged(text: string): boolean {
  return HEDGE.test(text);
}

/** Whether it leans on the sentence before it, as "It was never closed" does. */
export function isDangling(text: string): boolean {
  return DANGLING.test(text);
}

/** Whether it names something that could be looked up: code, a path, a flag or a number. */
export function isConcrete(text: string): boolean {
  return CONCRETE.test(text);
}

/** Without "OK, so" or "Perfect!" in front. */
export function bare(text: string): string {
  return text.replace(INTERJECTION, "");
}

/** A request as an order: "Can you please add tests?" is "add tests". */
export function direct(text: string): string {
  const said = bare(text);
  const order = said.replace(
    /^(?:(?:can|could|would) you (?!mind)(?:please )?|i(?:['’]d| would) like you to |i (?:want|need) you to )/i,
    "",
  );
  return order === said ? said : order.replace(/ ?\?$/, "");
}

/** Without what it quotes, for patterns that must match the speaker's own words only. */
export function unquoted(text: string): string {
  if (!/[`"“「]|(?:^| )'/.test(text)) return text;
  return text.replace(/`[^`]{1,300}`|"[^"]{1,300}"|“[^“”]{1,300}”|「[^「」]{1,300}」|(?<!\w)'[^']{1,300}'(?!\w)/g, "X");
}

/** With a capital and a full stop. A first word that may be a name in code keeps its case. */
export function finished(text: string): string {
  const capital =
    /^[a-z]+[ ,'’]/.test(text) && !/^(?:p?npm|git|uv|gh) /.test(text)
      ? text.charAt(0).toUpperCase() + text.slice(1)
      : text;
  return /[.!?…。！？]["”)]?$/.test(capital.slice(-2)) ? capital : `${capital.replace(/[:;,]$/, "")}.`;
}

const CLAUSE_ENDS = [
  /[.;] | — |, (?=which|so|and|but|then|while)/g,
  /, |(?<!: .*): | - | \(| (?=instead of|rather than|so that|while|which)/g,
];

/** At most `maxChars`, ending with a whole sentence or clause where one ends late enough. */
export function fit(text: string, maxChars: number = TITLE_CHARS): string {
  if (text.length <= maxChars) return text;
  const wholes = CLAUSE_ENDS.map(
    (ends) =>
      [...text.slice(0, maxChars).matchAll(ends)].map(({ index }) => text.slice(0, index)).findLast(isWhole) ?? "",
  );
  const whole =
    wholes.find(({ length }) => length > maxChars * 0.5) ?? wholes.find(({ length }) => length > maxChars * 0.35);
  if (whole) return `${whole}.`;
  const cut = clip(text, maxChars - 1);
  return cut.split("`").length % 2 === 0 ? `${cut}\`` : cut;
}

/** A word after which a sentence cannot stop. */
const INCOMPLETE =
  /\b(?:is|are|was|were|be|with|by|to|for|of|like|as|via|run|this|these|following|says|now|that|from|in|uses?|includes?|covers?|first|(?:the|an?) \w+ed):?$/i;

function isWhole(text: string): boolean {
  const count = (mark: string): number => text.split(mark).length - 1;
  return count("`") % 2 === 0 && count('"') % 2 === 0 && count("(") === count(")") && !INCOMPLETE.test(text);
}

/** As many whole parts as fit, and always the first. */
export function joinWithin(parts: string[], separator: string, maxChars: number): string {
  let text = fit(parts[0] ?? "", maxChars);
  if (text !== parts[0]) return text;
  for (const part of parts.slice(1)) {
    if (text.length + separator.length + part.length > maxChars) break;
    text += separator + part;
  }
  return text;
}

/** Sentence `index` as a statement. A lead-in takes the list that it announces; without one it may come to nothing. */
export function statement(sentences: Sentence[], index: number, maxChars: number = TITLE_CHARS): string {
  const lead = sentences[index];
  if (!lead) return "";
  const text = bare(lead.text);
  if (!text.endsWith(":")) return finished(text);
  const items: string[] = [];
  let line = lead.line;
  for (const [offset, item] of sentences.slice(index + 1, index + 20).entries()) {
    if (item.depth <= lead.depth || item.event !== lead.event || item.line > line + 2) break;
    if (item.line > line && item.depth === lead.depth + 1) {
      const whole = item.text.endsWith(":") ? statement(sentences, index + 1 + offset, maxChars / 2) : item.text;
      if (whole) items.push(whole.replace(/[.;,]$/, ""));
    }
    line = item.line;
  }
  if (items.length > 0) return finished(joinWithin([`${text} ${items[0]}`, ...items.slice(1)], "; ", maxChars - 1));
  const complete = isWhole(text) ? text : text.slice(0, Math.max(0, text.lastIndexOf(", "), text.lastIndexOf(" — ")));
  return hasSubstance(complete, 4) && isWhole(complete) ? finished(complete) : "";
}

/** The statement at `index`, after the sentence that it leans on if it does. Empty when it cannot stand alone. */
export function standalone(sentences: Sentence[], index: number): string {
  const text = statement(sentences, index);
  if (!isDangling(text)) return text;
  const before = sentences[index - 1];
  if (!before || before.line !== sentences[index]?.line || isChatter(before.text)) return "";
  const context = statement(sentences, index - 1);
  return isDangling(context) || !hasSubstance(context, 2) || context.length > TITLE_CHARS / 2
    ? ""
    : `${context} ${text}`;
}

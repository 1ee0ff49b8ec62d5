/** Markdown as plain sentences. Code blocks, quotations and tables are left out; inline code keeps its backticks. */

export interface Sentence {
  text: string;
  /** The id of the event that it is from. */
  event: number;
  /** The heading or lead-in ("Next steps:") that it stands under. */
  under: string;
  /** The number of its line, which the sentences of one paragraph or list item share. */
  line: number;
  /** 0 outside a list, 1 in a list item, 2 in a nested one. */
  depth: number;
}

/** Nobody writes a longer paragraph; the bound also caps the work of every pattern that reads a sentence. */
const MAX_LINE_CHARS = 2000;
const MAX_SENTENCE_CHARS = 600;

const FENCE = /^(?:```|~~~)(?!.*```)/;
const NOT_PROSE = /^(?:[>|│├└─┌]|[-=*_]{3}|\[… \d+ characters cut|<\/?[a-z][\w-]*>$)/i;
const HEADING = /^#{1,6} (.+)|^\*\*([^*]{1,60}[^*.!])\*\*:?$/;
const BULLET = /^(?:[-*•+]|\d{1,2}[.)]) +/;
/** A bold caption in front of a sentence that says the same at length. */
const CAPTION =
  /^\*\*(?:[A-Z][a-z]+ed|Better|Proper|Cleaner|No) [^*`]{3,50}(?:\*\*:|:\*\*) (?=(?:The|[A-Z][a-z]+(?:ed|es)) .{25})/;
const CODE_OR_MARKUP =
  /(`[^`]{1,300}`)|!?\[([^[\]]{1,200})\]\([^()\s]{1,400}\)|\*\*|~~|(?<![\w*/.])\*([a-z][^*`]{0,80})\*(?![\w*])/gi;
const EMOJI = /[\u2600-\u27bf\u2b50]|\ufe0f|\u200d|[\ud83c-\ud83e][\udc00-\udfff]/g;
const CODE_OR_END =
  /`[^`]{1,300}`|"[^"]{1,200}"(?<![.!?]")|\b(?:e\.g|i\.e|vs|etc|cf)\.|\.{2,}|(\.["”)]?(?= )|(?<! )[!?]["”)]?(?= (?!(?:in|on|for|or|when|unless|with|inside|outside|except|from|to|macros?|methods?) ))|[。！？])/g;

export function plain(markdown: string): string {
  return markdown
    .replace(CODE_OR_MARKUP, (_, code, label, stressed) => code ?? label ?? stressed ?? "")
    .replace(EMOJI, "")
    .replace(/\s{2,}|\t/g, " ")
    .trim();
}

function split(paragraph: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const match of paragraph.matchAll(CODE_OR_END)) {
    if (!match[1]) continue;
    const end = match.index + match[0].length;
    parts.push(paragraph.slice(start, end).trim());
    start = end;
  }
  parts.push(paragraph.slice(start).trim());
  return parts.filter((part) => part.length > 1 && part.length <= MAX_SENTENCE_CHARS);
}

export function sentencesOf(markdown: string, event: number): Sentence[] {
  const sentences: Sentence[] = [];
  let fenced = false;
  let heading = "";
  let leadIn = "";
  const lines = markdown.split("\n");
  for (const [line, raw] of lines.entries()) {
    const trimmed = raw.slice(0, MAX_LINE_CHARS).trim();
    if (FENCE.test(trimmed)) {
      fenced = !fenced;
      const [lead, only = ""] = [sentences.at(-1), lines[line + 1]?.trim()];
      // A block of one short line completes the sentence that announces it.
      if (
        fenced &&
        lead?.text.endsWith(":") &&
        /^[^`]{1,100}$/.test(only) &&
        FENCE.test(lines[line + 2]?.trim() ?? "")
      ) {
        lead.text += ` \`${only}\``;
      }
      // One that runs on into a longer block says nothing without it.
      else if (fenced && lead?.line === line - 1 && /[a-z]$/.test(lead.text) && lead.text.includes(", "))
        lead.text = `${lead.text.slice(0, lead.text.lastIndexOf(", "))}.`;
      leadIn = "";
    } else if (trimmed && !fenced && !NOT_PROSE.test(trimmed)) {
      const title = HEADING.exec(trimmed);
      if (title) {
        heading = plain(title[1] ?? title[2] ?? "").replace(/:$/, "");
        leadIn = "";
        continue;
      }
      const depth = BULLET.test(trimmed) ? (/^\s\s/.test(raw) ? 2 : 1) : 0;
      const texts = split(plain(trimmed.replace(BULLET, "").replace(CAPTION, "")));
      if (depth === 0 && sentences.at(-1)?.depth) leadIn = "";
      for (const text of texts) sentences.push({ text, event, under: leadIn || heading, line, depth });
      if (depth === 0) leadIn = texts.at(-1)?.endsWith(":") ? (texts.at(-1) ?? "").slice(0, -1) : "";
    }
  }
  return sentences;
}

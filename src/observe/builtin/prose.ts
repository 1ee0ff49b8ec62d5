/** The structure of a Markdown message. Nothing here judges what it means. */
import { clip, oneLine } from "../../core/text.ts";

export interface Block {
  kind: "heading" | "paragraph" | "item";
  /** On one line, with no markup but backticks. */
  text: string;
}

const MAX_MESSAGE_CHARS = 12_000;
/** Private-use characters: one starts a block, and one keeps `__init__.py` from being read as bold. */
const [BLOCK, UNDERSCORE] = ["\ue000", "\ue001"];
const KINDS = { h: "heading", p: "paragraph", i: "item" } as const;
const MARK_BLOCKS: Bun.markdown.RenderCallbacks = {
  heading: (text) => `${BLOCK}h${text}`,
  paragraph: (text) => `${BLOCK}p${text}`,
  listItem: (text, { checked }) => `${BLOCK}i${checked ? "(done) " : ""}${text.replace(/^\ue000p/, "")}`,
  codespan: (text) => `\`${text}\``,
  blockquote: () => "",
  code: () => "",
  table: () => "",
  image: () => "",
};

/** Headings, paragraphs and list items, in order. Quotations, code blocks and tables are left out. */
export function readBlocks(markdown: string): Block[] {
  const source = markdown.slice(0, MAX_MESSAGE_CHARS).replaceAll(BLOCK, "").replaceAll("_", UNDERSCORE);
  const rendered = Bun.markdown.render(source, MARK_BLOCKS, { noHtmlBlocks: true, noHtmlSpans: true });
  return rendered.split(BLOCK).flatMap((block) => {
    const text = oneLine(block.slice(1).replaceAll(UNDERSCORE, "_"));
    return /[^\s!-/:-@─—]/.test(text) ? { kind: KINDS[block[0] as keyof typeof KINDS] ?? "paragraph", text } : [];
  });
}

export function splitSentences(text: string): string[] {
  return text.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc)\.) (?=[^a-z])|(?<=[。！？])/).filter(Boolean);
}

const INTRODUCES_QUOTATION = /\b(?:says?|said|reads|states|writes|wrote|quote)\s*:/i;
/** A shorter sentence may be in a fetched page by chance. */
const QUOTED_CHARS = 24;

/** The agent's own words in a reply: those before it starts to quote, minus sentences copied from `fetched` pages. */
export function readReply(markdown: string, fetched: string): Block[] {
  const pages = oneLine(fetched);
  const isOwn = (sentence: string): boolean =>
    sentence.length < QUOTED_CHARS || !pages.includes(sentence.replace(/^["“]|["”.]+$/g, ""));
  const own: Block[] = [];
  for (const { kind, text } of readBlocks(markdown)) {
    const sentences = splitSentences(text);
    const quoting = sentences.findIndex((sentence) => INTRODUCES_QUOTATION.test(sentence));
    const kept = sentences.slice(0, quoting < 0 ? undefined : quoting).filter(isOwn);
    if (kept.length > 0) own.push({ kind, text: kept.join(" ") });
    if (quoting >= 0) break;
  }
  return own;
}

/** The start of a message on one line, in whole sentences where they fit. */
export function joinOpening(blocks: Block[], maxChars: number): string {
  const pieces = blocks.flatMap(({ kind, text }, index) => {
    const next = blocks[index + 1]?.kind;
    // A heading or a lead-in is dropped when what it introduced, such as a table or code, was left out.
    const introduces = kind === "heading" || /[:：]$/.test(text);
    if (introduces && index > 0 && (!next || next === "heading")) return [];
    const mark = kind === "heading" && next ? ":" : kind === "item" && next === "item" ? ";" : ".";
    if (kind === "paragraph" && next !== "item") text = text.replace(/:$/, ".");
    return splitSentences(/[.!?:;。！？：]$/.test(text) || !next ? text : text + mark);
  });
  let joined = pieces[0] ?? "";
  for (const piece of pieces.slice(1)) {
    if (joined.length + piece.length >= maxChars && joined.length > maxChars / 3) break;
    joined += ` ${piece}`;
  }
  return clip(joined.replace(/(?<=[.!?;。]) [^.!?;。]{0,80}[:：]$/, "").replace(/[:;]$/, "."), maxChars);
}

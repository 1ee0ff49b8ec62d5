/** Stored text only ever becomes text nodes. These add elements around parts of it. */
import { type ComponentChild, h, type VNode } from "preact";

interface Props {
  text: string;
  /** Words to highlight, as they are spelled in the text. */
  matched?: string[];
  /** Backticks and asterisks stay as they were typed. */
  verbatim?: boolean;
}

const ADDRESS = /(https?:\/\/[^\s<>"'`]*[^\s<>"'`.,;:!?)\]*…](?![^\s]*…))/;
const CODE_OR_BOLD = /((?<!`)`[^`\n]+`(?!`)|(?<![\w/(*])\*\*[^*\s/](?:[^*\n]*[^*\s(])?\*\*(?![\w*]))/;
const EXTERNAL_LINK = { target: "_blank", rel: "noreferrer", class: "link" };

/** A Latin word matches only whole. Chinese and Japanese have no spaces between words. */
function toPattern(word: string): string {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return /^\w+$/.test(word) ? `(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])` : escaped;
}

function Marked({ text, matched = [] }: Props): VNode {
  const words = matched.filter(Boolean).sort((a, b) => b.length - a.length);
  const parts = words.length > 0 ? text.split(new RegExp(`(${words.map(toPattern).join("|")})`)) : [text];
  return <>{parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}</>;
}

/** A line or a slice of text, with its addresses as links. A slice is not whole Markdown, so only code and bold count. */
export function Prose({ text, matched, verbatim }: Props): VNode {
  function render(part: string, index: number): ComponentChild {
    const marked = <Marked text={part} matched={matched} />;
    if (verbatim) return index % 2 ? h("a", { href: part, ...EXTERNAL_LINK }, marked) : marked;
    if (index % 2 === 0) return <Prose text={part} matched={matched} verbatim />;
    if (part.startsWith("`")) return h("code", null, <Marked text={part.slice(1, -1)} matched={matched} />);
    return h("strong", null, <Prose text={part.slice(2, -2)} matched={matched} />);
  }
  return <>{text.split(verbatim ? ADDRESS : CODE_OR_BOLD).map(render)}</>;
}

/** What `Bun.markdown.react` makes, as JSON. The root has no `type`. */
interface MarkdownNode {
  type?: string;
  props: { children?: unknown[]; href?: string; alt?: string; start?: number; checked?: boolean };
}

/** Nothing in it can load or run: an image becomes its description, and only web addresses become links. */
export function renderMarkdown(node: unknown): ComponentChild {
  if (typeof node === "string") return node;
  const { type, props } = node as MarkdownNode;
  const { children = [], href = "", alt, start, checked } = props;
  if (type === "img") return alt;
  const content = [checked !== undefined && (checked ? "☑ " : "☐ "), ...children.map(renderMarkdown)];
  const link = /^https?:\/\//i.test(href) && { href, ...EXTERNAL_LINK };
  return type ? h(type.replace(/^h\d$/, "h5"), { start, ...link }, content) : content;
}

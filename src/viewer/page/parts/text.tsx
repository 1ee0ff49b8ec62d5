/** Renders stored text. It only ever becomes text nodes, never HTML, and these functions wrap parts in elements. */
import { type ComponentChild, h, type VNode } from "preact";

interface Props {
  text: string;
  /** The element that holds the text, and its CSS class. */
  as?: "span" | "p" | "h4";
  look?: string;
  /** Words to highlight, as they are spelled in the text. */
  matched?: string[];
  /** Backticks and asterisks stay as they were typed. */
  verbatim?: boolean;
}

const ADDRESS = /(https?:\/\/[^\s<>"'`]*[^\s<>"'`.,;:!?)\]*…](?![^\s]*…))/;
const CODE_OR_BOLD = /((?<!`)`[^`\n]+`(?!`)|(?<![\w/(*])\*\*[^*\s/](?:[^*\n]*[^*\s(])?\*\*(?![\w*]))/;
const EXTERNAL = { target: "_blank", rel: "noreferrer", class: "link" };

/** A Latin word matches only whole. Chinese and Japanese have no spaces between words. */
function toPattern(word: string): string {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return /^\w+$/.test(word) ? `(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])` : escaped;
}

type Render = (text: string) => ComponentChild;

/** Splits a text at a pattern with one group, and renders the matches and the pieces between them. */
const renderSplit = (text: string, pattern: RegExp, match: Render, between: Render): ComponentChild[] =>
  text.split(pattern).map((part, index) => (index % 2 ? match(part) : between(part)));

/** A line or an excerpt, with its URLs as links. An excerpt is not whole Markdown, so only code and bold are styled. */
export function Prose({ text, as: Tag = "span", look, matched = [], verbatim }: Props): VNode {
  const words = matched.filter(Boolean).sort((a, b) => b.length - a.length);
  const found = words.length > 0 && new RegExp(`(${words.map(toPattern).join("|")})`);
  const mark: Render = (part) => (found ? renderSplit(part, found, (word) => <mark>{word}</mark>, String) : part);
  const link: Render = (part) => renderSplit(part, ADDRESS, (href) => h("a", { href, ...EXTERNAL }, mark(href)), mark);
  const style: Render = (part) =>
    part.startsWith("`") ? <code>{mark(part.slice(1, -1))}</code> : <strong>{format(part.slice(2, -2))}</strong>;
  const format: Render = (part) => renderSplit(part, CODE_OR_BOLD, style, link);
  return <Tag class={look}>{verbatim ? link(text) : format(text)}</Tag>;
}

/** What `Bun.markdown.react` makes, as JSON. The root has no `type`. */
interface MarkdownNode {
  type?: string;
  props: { children?: unknown[]; href?: string; alt?: string; start?: number; checked?: boolean };
}

/** The result can load or run nothing: an image becomes its description, and only web addresses become links. */
export function renderMarkdown(node: unknown): ComponentChild {
  if (typeof node === "string") return node;
  const { type, props } = node as MarkdownNode;
  const { children = [], href = "", alt, start, checked } = props;
  if (type === "img") return alt;
  const content = [checked !== undefined && (checked ? "☑ " : "☐ "), ...children.map(renderMarkdown)];
  const link = /^https?:\/\//i.test(href) && { href, ...EXTERNAL };
  return type ? h(type.replace(/^h\d$/, "h5"), { start, ...link }, content) : content;
}

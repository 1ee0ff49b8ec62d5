/** Stored text only ever becomes text nodes. These add elements around parts of it. */
import type { VNode } from "preact";

interface Props {
  text: string;
  /** Words to highlight, as they are spelled in the text. */
  matched?: string[];
}

/** A Latin word matches only whole. Chinese and Japanese have no edges to look for. */
function patternOf(word: string): string {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return /^\w+$/.test(word) ? `(?<![A-Za-z0-9])${escaped}(?![A-Za-z0-9])` : escaped;
}

export function Marked({ text, matched = [] }: Props): VNode {
  const words = matched.filter(Boolean).sort((a, b) => b.length - a.length);
  const parts = words.length > 0 ? text.split(new RegExp(`(${words.map(patternOf).join("|")})`)) : [text];
  return <>{parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}</>;
}

const SPANS = /((?<!`)`[^`\n]+`(?!`)|(?<![\w/])\*\*[^*\s/][^*\n]*\*\*|^#{2,4} .+)/m;
const FENCED = /^ *```.*\n([\s\S]*?)\n *``` *$\n*/m;

/** With the Markdown that agents use most. `blocks` is for whole texts, since in a slice the fences do not pair up. */
export function Prose({ text, matched, blocks }: Props & { blocks?: boolean }): VNode {
  const block = (part: string, index: number): VNode =>
    index % 2 ? <code class="block">{part}</code> : <Prose text={part} matched={matched} />;
  const span = (part: string, index: number): VNode => {
    if (index % 2 === 0) return <Marked text={part} matched={matched} />;
    return !part.startsWith("`") ? (
      <strong>
        <Prose text={part.startsWith("#") ? part.replace(/^(#+ )+/, "") : part.slice(2, -2)} matched={matched} />
      </strong>
    ) : (
      <code>
        <Marked text={part.slice(1, -1)} matched={matched} />
      </code>
    );
  };
  return <>{blocks ? text.split(FENCED).map(block) : text.split(SPANS).map(span)}</>;
}

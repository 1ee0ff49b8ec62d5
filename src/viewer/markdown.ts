/** An agent's Markdown as a tree of plain data, from which the page builds elements. HTML in it stays text. */
export type Markup = string | { tag: string; href?: string; start?: number; children: Markup[] };

interface Parsed {
  type: string;
  props: { children?: (Parsed | string)[]; href?: string; alt?: string; start?: number; checked?: boolean };
}

function toMarkup(node: Parsed | string): Markup {
  if (typeof node === "string") return node;
  const { children = [], href, alt = "", start, checked } = node.props;
  if (node.type === "img") return alt;
  return {
    tag: node.type.replace(/^h\d$/, "h5"),
    href: href && /^https?:\/\//i.test(href) ? href : undefined,
    start,
    children: [checked === undefined ? "" : checked ? "☑ " : "☐ ", ...children].filter(Boolean).map(toMarkup),
  };
}

export function parseMarkdown(text: string): Markup[] {
  const root = Bun.markdown.react(text, undefined, { noHtmlBlocks: true, noHtmlSpans: true, autolinks: true });
  return (root as Parsed).props.children?.map(toMarkup) ?? [];
}

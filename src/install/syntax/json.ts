import type { ElementNode, MemberNode, Node, ValueNode } from "@humanwhocodes/momoa";
import { evaluate, parse, tokenize } from "@humanwhocodes/momoa";
import { appendItem, type Brackets, removeItem, spansLines } from "./brackets.ts";
import { type Path, type Span, type Syntax, splice } from "./syntax.ts";

function getSpan({ loc }: Node): Span {
  return { start: loc.start.offset, end: loc.end.offset };
}

function listItems(node: ValueNode | undefined): (MemberNode | ElementNode)[] {
  if (node?.type === "Object") return node.members;
  return node?.type === "Array" ? node.elements : [];
}

/** Of two members with one name, hosts read the last. */
function findIndex(node: ValueNode, key: Path[number] | undefined): number {
  return listItems(node).findLastIndex((item, i) =>
    item.type === "Member" ? (item.name.type === "String" ? item.name.value : item.name.name) === key : i === key,
  );
}

/** As an editor's template is, or a file in which the user commented everything out. */
export function isOnlyComments(text: string): boolean {
  return /^\s*\//.test(text) && tokenize(text, { mode: "json5" }).every(({ type }) => type.endsWith("Comment"));
}

/** JSON with comments and trailing commas, or JSON5. */
export function jsonSyntax(mode: "jsonc" | "json5"): Syntax {
  const root = (text: string): ValueNode => parse(text, { mode, allowTrailingCommas: true }).body;

  function locate(text: string, path: Path): { brackets: Brackets; index: number; found: ValueNode | undefined } {
    const parent = path
      .slice(0, -1)
      .reduce((node, key) => listItems(node)[findIndex(node, key)]?.value ?? node, root(text));
    const index = findIndex(parent, path.at(-1));
    const items = listItems(parent);
    return { brackets: { ...getSpan(parent), items: items.map(getSpan) }, index, found: items[index]?.value };
  }

  return {
    parse: (text) => (isOnlyComments(text) ? null : evaluate(root(text))),
    put(text, path, value) {
      const { brackets, found } = locate(text, path);
      if (found) return splice(text, getSpan(found), JSON.stringify(value));
      const step = /^[ \t]+(?=["'\w])/m.exec(text)?.[0] ?? "  ";
      const compact = brackets.items.length > 0 && !spansLines(text, brackets);
      const key = path.at(-1);
      const name = typeof key === "string" ? `${JSON.stringify(key)}: ` : "";
      return appendItem(text, brackets, name + JSON.stringify(value, null, compact ? undefined : step), step);
    },
    remove(text, path) {
      const { brackets, index } = locate(text, path);
      return removeItem(text, brackets, index);
    },
  };
}

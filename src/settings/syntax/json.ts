import { evaluate, type MemberNode, type Node, parse, tokenize, type ValueNode } from "@humanwhocodes/momoa";
import type { Item, Path, Span, Syntax } from "./splice.ts";
import { appendInBrackets, findItem, removeFromBrackets, spansLines, splice } from "./splice.ts";

const getSpan = ({ loc }: Node): Span => ({ start: loc.start.offset, end: loc.end.offset });
const getKey = ({ name }: MemberNode): string => (name.type === "String" ? name.value : name.name);

function outline(node: Node, value: ValueNode, path: Path): Item {
  const items = [...(value.type === "Object" ? value.members : []), ...(value.type === "Array" ? value.elements : [])];
  const children = items.map((item, i) => outline(item, item.value, [...path, "name" in item ? getKey(item) : i]));
  return { ...getSpan(node), path, value: getSpan(value), bracketed: true, children };
}

/** True for an editor's empty template, or a file in which the user commented everything out. */
export function isOnlyComments(text: string): boolean {
  return /^\s*\//.test(text) && tokenize(text, { mode: "json5" }).every(({ type }) => type.endsWith("Comment"));
}

/** JSON with comments and trailing commas, or JSON5. */
export function jsonSyntax(mode: "jsonc" | "json5"): Syntax {
  const load = (text: string): ValueNode => parse(text, { mode, allowTrailingCommas: true }).body;
  function edit(text: string, path: Path, value: unknown): string {
    const body = load(text);
    const root = outline(body, body, []);
    const [item, parent = root, key] = [findItem(root, path), findItem(root, path.slice(0, -1)), path.at(-1)];
    if (item && value === undefined) return removeFromBrackets(text, parent, item);
    if (item) return splice(text, item.value, JSON.stringify(value));
    const step = /^[ \t]+(?=["'\w])/m.exec(text)?.[0] ?? "  ";
    const compact = parent.children.length > 0 && !spansLines(text, parent.value);
    const name = typeof key === "string" ? `${JSON.stringify(key)}: ` : "";
    return appendInBrackets(text, parent, name + JSON.stringify(value, null, compact ? undefined : step), step);
  }
  return { parse: (text) => (isOnlyComments(text) ? null : evaluate(load(text))), edit };
}

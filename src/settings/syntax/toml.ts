import { stringify } from "smol-toml";
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import type { Item, Path, Span, Syntax } from "./splice.ts";
import * as edits from "./splice.ts";

type Node = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;

const load = (text: string): AST.TOMLProgram => parseTOML(text, { tomlVersion: "1.1" });
const getSpan = ({ range: [start, end] }: Node): Span => ({ start, end });
const flatten = (item: Item): Item[] => [item, ...item.children.flatMap(flatten)];

function outline(node: Node, path: Path): Item {
  const value = node.type === "TOMLKeyValue" ? node.value : node;
  const nodes = [...("body" in value ? value.body : []), ...("elements" in value ? value.elements : [])];
  const children = nodes.map((child, index) => {
    if (child.type === "TOMLTable") return outline(child, child.resolvedKey);
    return outline(child, path.concat(child.type === "TOMLKeyValue" ? getStaticTOMLValue(child.key) : index));
  });
  const bracketed = value.type === "TOMLArray" || value.type === "TOMLInlineTable";
  return { ...getSpan(node), path, value: getSpan(value), bracketed, children };
}

function formatInline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatInline).join(", ")}]`;
  if (typeof value !== "object" || !value) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${key} = ${formatInline(inner)}`);
  return `{ ${pairs.join(", ")} }`;
}

function edit(text: string, path: Path, value: unknown): string {
  const root = outline(load(text).body[0], []);
  if (value === undefined) return remove(text, root, path);
  const [item, parent, key] = [edits.findItem(root, path), edits.findItem(root, path.slice(0, -1)), path.at(-1)];
  if (item) return edits.splice(text, item.value, formatInline(value));
  const inline = typeof key === "string" ? `${key} = ${formatInline(value)}` : formatInline(value);
  if (parent?.bracketed) return edits.appendInBrackets(text, parent, inline);
  const isTable = [value].flat().some((inner) => typeof inner === "object");
  if (parent && !isTable) return edits.insertLines(text, parent.end, inline);
  return edits.appendLines(text, (text ? "\n" : "") + stringify(edits.nest(path, value)).trim());
}

/** A table may be written in several pieces, so this removes one piece and then looks again. */
function remove(text: string, root: Item, path: Path): string {
  const isPiece = (item: Item): boolean => edits.startsWith(item.path, path);
  const parent = flatten(root).find(({ children }) => children.some(isPiece));
  const piece = parent?.children.find(isPiece);
  if (!parent || !piece) return text;
  // The blank line above a table's header goes with it.
  const lines = text.startsWith("\n\n[", piece.start - 2) ? { ...piece, start: piece.start - 1 } : piece;
  const rest = parent.bracketed ? edits.removeFromBrackets(text, parent, piece) : edits.cutLines(text, lines);
  // In a list, the next element now has this one's path.
  return typeof path.at(-1) === "number" ? rest : edit(rest, path, undefined);
}

export const toml: Syntax = { parse: (text) => getStaticTOMLValue(load(text)), edit };

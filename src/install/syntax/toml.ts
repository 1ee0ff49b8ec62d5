import { stringify } from "smol-toml";
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { appendItem, type Brackets, removeItem } from "./brackets.ts";
import { appendLines, cutLines, insert, lineEnd, nest, type Path, type Span, type Syntax, splice } from "./syntax.ts";

type Item = AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;

interface Placed {
  path: Path;
  item: Item;
  /** The item without its key. */
  value: Exclude<Item, AST.TOMLKeyValue>;
}

const program = (text: string): AST.TOMLProgram => parseTOML(text, { tomlVersion: "1.1" });
const getSpan = ({ range: [start, end] }: Item): Span => ({ start, end });
const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, i) => path[i] === key);

function listItems(value: Placed["value"]): Item[] {
  if (value.type === "TOMLValue") return [];
  return value.type === "TOMLArray" ? value.elements : value.body;
}

function getBrackets(value: Placed["value"]): Brackets {
  return { ...getSpan(value), items: listItems(value).map(getSpan) };
}

function getPath(item: Item, parent: Path, index: number): Path {
  if (item.type === "TOMLTable") return item.resolvedKey;
  return [...parent, ...(item.type === "TOMLKeyValue" ? getStaticTOMLValue(item.key) : [index])];
}

/** Every table, pair and element with its path, each before those inside it. */
function place(items: Item[], parent: Path = []): Placed[] {
  return items.flatMap((item, index) => {
    const path = getPath(item, parent, index);
    const value = item.type === "TOMLKeyValue" ? item.value : item;
    return [{ path, item, value }, ...place(listItems(value), path)];
  });
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (typeof value !== "object" || !value) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${key} = ${inline(inner)}`);
  return `{ ${pairs.join(", ")} }`;
}

function put(text: string, path: Path, value: unknown): string {
  const placed = place(program(text).body[0].body);
  const at = (wanted: Path): Placed["value"] | undefined => placed.find((p) => Bun.deepEquals(p.path, wanted))?.value;
  const found = at(path);
  if (found) return splice(text, getSpan(found), inline(value));

  const parent = at(path.slice(0, -1));
  const key = path.at(-1);
  const item = typeof key === "string" ? `${key} = ${inline(value)}` : inline(value);
  if (parent && parent.type !== "TOMLTable") return appendItem(text, getBrackets(parent), item);
  const isTable = [value].flat().some((inner) => typeof inner === "object");
  if (parent && !isTable) return insert(text, lineEnd(text, parent.range[1]), `\n${item}`);
  return appendLines(text, (text ? "\n" : "") + stringify(nest(path, value)).trim());
}

/** A table may be written in several places, so this goes on until nothing is left of it. */
function remove(text: string, path: Path): string {
  const item = place(program(text).body[0].body).find((p) => startsWith(p.path, path))?.item;
  if (!item) return text;
  const { parent } = item;
  const isElement = typeof path.at(-1) === "number";
  let rest: string;
  if (parent.type === "TOMLArray" || parent.type === "TOMLInlineTable") {
    rest = removeItem(text, getBrackets(parent), listItems(parent).indexOf(item));
  } else {
    const { start, end } = getSpan(item);
    const afterBlankLine = item.type === "TOMLTable" && text.startsWith("\n\n", start - 2);
    rest = cutLines(text, { start: afterBlankLine ? start - 1 : start, end });
  }
  // The next element now has this one's path.
  return isElement ? rest : remove(rest, path);
}

export const toml: Syntax = { parse: (text) => getStaticTOMLValue(program(text)), put, remove };

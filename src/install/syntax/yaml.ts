import type { YAMLMap, YAMLSeq } from "yaml";
import { type Document, isCollection, isMap, isNode, isPair, isScalar, parseDocument, stringify } from "yaml";
import { appendItem, type Brackets, removeItem } from "./brackets.ts";
import type { Path, Span, Syntax } from "./syntax.ts";
import { appendLines, cutLines, insert, lineEnd, lineStart, nest, splice } from "./syntax.ts";

function load(text: string): Document {
  const document = parseDocument(text, { logLevel: "silent", prettyErrors: false });
  const [error] = document.errors;
  if (error) throw new Error(`${error.message} (line ${text.slice(0, error.pos[0]).split("\n").length})`);
  return document;
}

/** Up to the end of the last value inside, since the parser's own range takes in the comments that follow. */
function getSpan(node: unknown): Span {
  if (isPair(node)) {
    const key = getSpan(node.key);
    const value = getSpan(node.value);
    return { start: key.start, end: value.end > value.start ? value.end : key.end + 1 };
  }
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  if (isCollection(node) && !node.flow) return { start, end: getSpan(node.items.at(-1)).end };
  const isBlockText = isScalar(node) && node.type?.startsWith("BLOCK");
  return { start, end: isBlockText ? end - 1 : end };
}

function getBrackets(node: YAMLMap | YAMLSeq): Brackets {
  return { ...getSpan(node), items: node.items.map(getSpan) };
}

function findIndex(node: unknown, key: Path[number] | undefined): number {
  if (isMap(node)) return node.items.findIndex((pair) => isScalar(pair.key) && pair.key.value === key);
  return isCollection(node) && typeof key === "number" && key < node.items.length ? key : -1;
}

/** The pair or element at a path, with the collection that holds it. */
function locate(document: Document, path: Path): { parent: unknown; index: number; item: unknown } {
  const parent = document.getIn(path.slice(0, -1), true);
  const index = findIndex(parent, path.at(-1));
  return { parent, index, item: isCollection(parent) ? parent.items[index] : undefined };
}

function block(value: unknown, column: number): string {
  const lines = stringify(value, { lineWidth: 0, aliasDuplicateObjects: false, version: "1.1" }).trimEnd();
  return lines.replace(/^/gm, " ".repeat(column));
}

const getColumn = (text: string, node: unknown): number => getSpan(node).start - lineStart(text, getSpan(node).start);
const isFilled = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length > 0;

function replaceRoot(text: string, value: unknown): string {
  const span = getSpan(load(text).contents);
  if (value === null) return cutLines(text, span);
  return span.end > span.start ? splice(text, span, block(value, 0)) : appendLines(text, block(value, 0));
}

function put(text: string, path: Path, value: unknown): string {
  if (path.length === 0) return replaceRoot(text, value);
  const { parent, item } = locate(load(text), path);
  const key = path.at(-1) ?? "";
  if (!isCollection(parent) || parent.items.length === 0) return put(text, path.slice(0, -1), nest([key], value));

  if (item === undefined) {
    const name = typeof key === "string" ? `${key}: ` : "";
    if (parent.flow) return appendItem(text, getBrackets(parent), name + JSON.stringify(value));
    return insert(text, lineEnd(text, getSpan(parent).end), `\n${block(nest([key], value), getColumn(text, parent))}`);
  }
  if (!isPair(item)) return splice(text, getSpan(item), JSON.stringify(value));

  const old = { start: text.indexOf(":", getSpan(item.key).end) + 1, end: getSpan(item).end };
  // A comment beside the key belongs to the user, and is inside the span when a block follows it.
  const comment = /^[ \t]+#.*/.exec(text.slice(old.start, old.end))?.[0] ?? "";
  const asBlock = isFilled(value) && !parent.flow;
  const rest = splice(text, old, (asBlock || value === null ? "" : ` ${JSON.stringify(value)}`) + comment);
  return asBlock ? insert(rest, lineEnd(rest, old.start), `\n${block(value, getColumn(text, parent) + 2)}`) : rest;
}

function remove(text: string, path: Path): string {
  const { parent, index, item } = locate(load(text), path);
  if (!isCollection(parent) || item === undefined) return text;
  if (parent.flow) return removeItem(text, getBrackets(parent), index);
  return parent.items.length > 1
    ? cutLines(text, getSpan(item))
    : put(text, path.slice(0, -1), isMap(parent) ? {} : []);
}

export const yaml: Syntax = { parse: (text) => load(text).toJS(), put, remove };

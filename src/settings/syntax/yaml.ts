import { type Document, isCollection, isNode, isPair, isScalar, parseDocument, stringify } from "yaml";
import type { Item, Path, Syntax } from "./splice.ts";
import * as edits from "./splice.ts";

function load(text: string): Document {
  const document = parseDocument(text, { logLevel: "silent", prettyErrors: false });
  const [error] = document.errors;
  if (error) throw new Error(`${error.message} (line ${text.slice(0, error.pos[0]).split("\n").length})`);
  return document;
}

function outline(node: unknown, path: Path): Item {
  if (isPair(node)) {
    const [key, item] = [outline(node.key, path), outline(node.value, path)];
    return { ...item, start: key.start, end: item.end > item.start ? item.end : key.end + 1 };
  }
  const nodes = isCollection(node) ? node.items : [];
  const children = nodes.map((child, index) => outline(child, [...path, isPair(child) ? String(child.key) : index]));
  const bracketed = isCollection(node) && node.flow === true;
  let [start = 0, end = 0] = (isNode(node) && node.range) || [];
  // The parser's range includes the comments after a block and the line break after a block scalar. Leave those out.
  if (!bracketed) end = children.at(-1)?.end ?? (isScalar(node) && node.type?.startsWith("BLOCK") ? end - 1 : end);
  return { start, end, path, value: { start, end }, bracketed, children };
}

function formatBlock(value: unknown, column: number): string {
  const lines = stringify(value, { lineWidth: 0, aliasDuplicateObjects: false, version: "1.1" }).trimEnd();
  return lines.replace(/^/gm, " ".repeat(column));
}

function replaceRoot(text: string, root: Item, value: unknown): string {
  if (value === null) return edits.cutLines(text, root);
  const block = formatBlock(value, 0);
  return root.end > root.start ? edits.splice(text, root, block) : edits.appendLines(text, block);
}

function edit(text: string, path: Path, value: unknown): string {
  const root = outline(load(text).contents, []);
  const [key, parentPath] = [path.at(-1), path.slice(0, -1)];
  if (key === undefined) return replaceRoot(text, root, value);
  const [item, parent] = [edits.findItem(root, path), edits.findItem(root, parentPath)];
  if (value === undefined) {
    if (!parent || !item) return text;
    if (parent.bracketed) return edits.removeFromBrackets(text, parent, item);
    if (parent.children.length > 1) return edits.cutLines(text, item);
    return edit(text, parentPath, typeof key === "string" ? {} : []);
  }
  if (!parent?.children.length) return edit(text, parentPath, edits.nest([key], value));
  const column = parent.value.start - edits.lineStart(text, parent.value.start);
  const inline = JSON.stringify(value);
  if (!item && !parent.bracketed)
    return edits.insertLines(text, parent.end, formatBlock(edits.nest([key], value), column));
  if (!item) return edits.appendInBrackets(text, parent, typeof key === "string" ? `${key}: ${inline}` : inline);
  if (typeof key === "number") return edits.splice(text, item, inline);

  const old = { start: text.indexOf(":", item.start) + 1, end: item.end };
  // Keep the user's comment beside the key. When the value is a block, that comment lies inside the replaced span.
  const comment = /^[ \t]+#.*/.exec(text.slice(old.start, old.end))?.[0] ?? "";
  const asBlock = typeof value === "object" && Object.keys(value ?? {}).length > 0 && !parent.bracketed;
  const rest = edits.splice(text, old, asBlock || value === null ? comment : ` ${inline}${comment}`);
  return asBlock ? edits.insertLines(rest, old.start, formatBlock(value, column + 2)) : rest;
}

export const yaml: Syntax = { parse: (text) => load(text).toJS(), edit };

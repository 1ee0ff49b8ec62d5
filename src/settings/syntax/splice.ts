/**
 * Edits to a settings file are splices at positions that its parser reports, so every other byte stays, and removing
 * an addition restores the text. The editors of `yaml` and `jsonc-parser` would reformat nearby lines.
 */

export type Path = (string | number)[];
export type Span = { start: number; end: number };

/** The position in the text of a whole document, a key with its value, a list's element or a TOML table. */
export interface Item extends Span {
  path: Path;
  /** The item without its key. */
  value: Span;
  /** True when its children are in brackets (JSON, inline TOML, flow YAML), false when they are on separate lines. */
  bracketed: boolean;
  children: Item[];
}

export interface Syntax {
  /** Throws on bad syntax. */
  parse(text: string): unknown;
  /** Sets the value at `path`, whose parent must exist. A value of undefined removes it. */
  edit(text: string, path: Path, value: unknown): string;
}

export const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, i) => path[i] === key);

/** `nest(["a", 0], 1)` is `{ a: [1] }`. */
export function nest(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

/** Of duplicate keys it takes the last, as hosts do. Of the TOML tables that lead to the path it takes the deepest. */
export function findItem(from: Item, path: Path): Item | undefined {
  if (from.path.length === path.length) return from;
  const onTheWay = from.children.filter((child) => startsWith(path, child.path));
  const next = onTheWay.sort((a, b) => a.path.length - b.path.length).at(-1);
  return next && findItem(next, path);
}

export function splice(text: string, { start, end }: Span, inserted: string = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

const insert = (text: string, at: number, added: string): string => splice(text, { start: at, end: at }, added);
export const lineStart = (text: string, at: number): number => text.slice(0, at).lastIndexOf("\n") + 1;
const lineEnd = (text: string, at: number): number => `${text}\n`.indexOf("\n", at);
const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? "";
export const spansLines = (text: string, { start, end }: Span): boolean => text.slice(start, end).includes("\n");

/** Removes the whole lines that a span touches. */
export function cutLines(text: string, span: Span): string {
  const [start, end] = [lineStart(text, span.start), lineEnd(text, span.end)];
  return splice(text, start > 0 ? { start: start - 1, end } : { start, end: end + 1 });
}

/** Adds lines below the line that holds the offset `at`. */
export function insertLines(text: string, at: number, lines: string): string {
  return insert(text, lineEnd(text, at), `\n${lines}`);
}

/** Adds lines at the end. The text ends in a line break only if it did before. */
export function appendLines(text: string, lines: string): string {
  return text === "" || text.endsWith("\n") ? `${text}${lines}\n` : `${text}\n${lines}`;
}

function findCommaAfter(text: string, item: Span | undefined): Span | undefined {
  const upToComma = item && /^(?:\s|(?:#|\/\/)[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/.exec(text.slice(item.end))?.[0];
  return upToComma ? { start: item.end + upToComma.length - 1, end: item.end + upToComma.length } : undefined;
}

/** Appends an item, on a new line if it or its parent spans several lines. `step` is one level of indentation. */
export function appendInBrackets(text: string, parent: Item, item: string, step: string = "  "): string {
  const [start, end] = [parent.value.start + 1, parent.value.end - 1];
  const content = text.slice(start, end).trimEnd();
  const last = parent.children.at(-1);
  const outer = indentAt(text, parent.value.start);
  const indent = last && spansLines(text, { start, end: last.start }) ? indentAt(text, last.start) : outer + step;
  const lines = `\n${item}`.replaceAll("\n", `\n${indent}`);
  const ownLines = spansLines(text, parent.value) || item.includes("\n");
  if (!content) return splice(text, { start, end }, ownLines ? `${lines}\n${outer}` : item);

  const trailingComma = findCommaAfter(text, last);
  const added = insert(text, start + content.length, (ownLines ? lines : ` ${item}`) + (trailingComma ? "," : ""));
  return last && !trailingComma ? insert(added, last.end, ",") : added;
}

/** Removes an item and one comma. The comments around it stay. */
export function removeFromBrackets(text: string, parent: Item, item: Item): string {
  const ownComma = findCommaAfter(text, item);
  const rest = ownComma ? splice(text, ownComma) : text;
  const before = rest.slice(0, item.start).trimEnd();
  const after = rest.slice(item.end);
  if (before.length === parent.value.start + 1 && /^\s*[\]}]/.test(after)) return before + after.trimStart();

  // Text after the item must not be joined to a comment on the line above, which would comment it out.
  const wouldSlide = /#|\/\//.test(before.slice(lineStart(before, before.length))) && !/^[ \t]*\r?\n/.test(after);
  const gap = rest.slice(before.length, item.start);
  const removed = gap.includes("\n") && wouldSlide ? before + gap + after.trimStart() : before + after;
  const earlierComma = !ownComma && findCommaAfter(text, parent.children[parent.children.indexOf(item) - 1]);
  return earlierComma ? splice(removed, earlierComma) : removed;
}

/**
 * Edits to a settings file are splices at positions that its parser reports, so every other byte stays,
 * and removing what was added gives the text back. The editors of `yaml` and `jsonc-parser` reformat nearby lines instead.
 */

export type Path = (string | number)[];

export interface Syntax {
  /** Throws on bad syntax. */
  parse(text: string): unknown;
  /** Replaces the value at `path`, or adds it to its parent, which must exist. */
  put(text: string, path: Path, value: unknown): string;
  remove(text: string, path: Path): string;
}

export interface Span {
  start: number;
  end: number;
}

export function splice(text: string, { start, end }: Span, inserted: string = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

export function insert(text: string, at: number, inserted: string): string {
  return splice(text, { start: at, end: at }, inserted);
}

export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
}

export function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

export function indentAt(text: string, at: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? "";
}

/** Removes the whole lines that a span touches. */
export function cutLines(text: string, span: Span): string {
  const start = lineStart(text, span.start);
  const end = lineEnd(text, span.end);
  return splice(text, start > 0 ? { start: start - 1, end } : { start, end: end + 1 });
}

/** Adds lines at the end, keeping the file's habit of a final line break. */
export function appendLines(text: string, lines: string): string {
  return text === "" || text.endsWith("\n") ? `${text}${lines}\n` : `${text}\n${lines}`;
}

/** `nest(["a", 0], 1)` is `{ a: [1] }`. */
export function nest(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

/** Comma-separated items between brackets, as JSON, inline TOML and flow YAML all write them. */
import { indentAt, insert, lineStart, type Span, splice } from "./syntax.ts";

export type Brackets = Span & { items: Span[] };

const UP_TO_COMMA = /(?:\s|(?:#|\/\/)[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/y;

function commaAfter(text: string, item: Span | undefined): Span | undefined {
  if (!item) return undefined;
  UP_TO_COMMA.lastIndex = item.end;
  return UP_TO_COMMA.test(text) ? { start: UP_TO_COMMA.lastIndex - 1, end: UP_TO_COMMA.lastIndex } : undefined;
}

function inside({ start, end }: Span): Span {
  return { start: start + 1, end: end - 1 };
}

export function spansLines(text: string, { start, end }: Span): boolean {
  return text.slice(start, end).includes("\n");
}

/** Adds a last item, on lines of its own if it has several or the others do. `step` is one level of indentation. */
export function appendItem(text: string, brackets: Brackets, item: string, step: string = "  "): string {
  const { start, end } = inside(brackets);
  const content = text.slice(start, end).trimEnd();
  const last = brackets.items.at(-1);
  const outer = indentAt(text, brackets.start);
  const lastHasOwnLine = last && spansLines(text, { start, end: last.start });
  const indent = lastHasOwnLine ? indentAt(text, last.start) : outer + step;
  const lines = `\n${item}`.replaceAll("\n", `\n${indent}`);
  const ownLines = spansLines(text, brackets) || item.includes("\n");
  if (!content) return splice(text, { start, end }, ownLines ? `${lines}\n${outer}` : item);

  const trailingComma = commaAfter(text, last);
  const added = insert(text, start + content.length, (ownLines ? lines : ` ${item}`) + (trailingComma ? "," : ""));
  return last && !trailingComma ? insert(added, last.end, ",") : added;
}

/** Removes an item and one comma. The comments around it stay. */
export function removeItem(text: string, brackets: Brackets, index: number): string {
  const item = brackets.items[index];
  if (!item) return text;
  const ownComma = commaAfter(text, item);
  const rest = ownComma ? splice(text, ownComma) : text;
  const before = rest.slice(0, item.start).trimEnd();
  const after = rest.slice(item.end);
  if (before.length === inside(brackets).start && /^\s*[\]}]/.test(after)) return before + after.trimStart();

  // What follows on the item's line must not slide into a comment on the line above.
  const wouldSlide = /#|\/\//.test(before.slice(lineStart(before, before.length))) && !/^[ \t]*\r?\n/.test(after);
  const gap = rest.slice(before.length, item.start);
  const removed = gap.includes("\n") && wouldSlide ? before + gap + after.trimStart() : before + after;
  const earlierComma = ownComma ? undefined : commaAfter(text, brackets.items[index - 1]);
  return earlierComma ? splice(removed, earlierComma) : removed;
}
